import type { Buffer as NodeBuffer } from "node:buffer";
import type NodeFs from "node:fs";
import { lookup } from "mrmime";

export type FileGiven = string | { name: string; mimeType?: string; buffer: Uint8Array | string };

/** Taken before a cell can declare these names for itself. */
const given = { ...globalThis } as unknown as { fs: typeof NodeFs; Buffer: typeof NodeBuffer };
export const { fs, Buffer } = given;

export function readFiles(files: FileGiven | FileGiven[]) {
  return [files].flat().map((file) => {
    const { name, mimeType = lookup(name), buffer } = typeof file === "string"
      ? { name: file.split("/").at(-1)!, buffer: fs.readFileSync(file) }
      : file;
    return { name, mimeType, base64: Buffer.from(buffer as Uint8Array).toString("base64") };
  });
}

export function toBytes({ base64 }: { base64: string }, path?: string): Uint8Array {
  const bytes = Buffer.from(base64, "base64");
  if (path) fs.writeFileSync(path, bytes);
  return bytes;
}
