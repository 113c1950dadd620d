/** A HAR file and its bodies in one `.zip`, as Playwright has them. */
import { unzipSync, zipSync } from "fflate";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { describeBytes, LIMITS } from "../../base/limits.ts";
import type { Archive } from "./write_archive.ts";

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b;
}

export function pack({ har, attachments }: Archive): Uint8Array {
  return zipSync({ "har.har": har, ...Object.fromEntries(attachments) });
}

/** In memory, so its names lead nowhere on the disk. @throws {TabspecError} */
export function unpack(bytes: Uint8Array): Archive {
  let size = 0;
  const filter = ({ originalSize }: { originalSize: number }) => {
    if ((size += originalSize) <= LIMITS.recordingBytes) return true;
    throw new Error(`it holds over ${describeBytes(LIMITS.recordingBytes)}`);
  };
  try {
    const attachments = new Map(Object.entries(unzipSync(bytes, { filter })));
    const har = attachments.entries().find(([name]) => name.endsWith(".har"))?.[1];
    if (har) return { har, attachments };
    throw new Error("it holds no .har file");
  } catch (error) {
    throw new TabspecError(`the archive cannot be used: ${messageOf(error)}`, {
      next: "Make it again, with recordHar or { update: true }",
    });
  }
}
