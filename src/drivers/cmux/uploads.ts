/**
 * Lets cmux read large uploads from disk, rather than sending them inside a script. Small ones are assigned by our own
 * script, which can give them a fixed time and any type.
 */
import { basename, join } from "node:path";
import { lookup } from "mrmime";
import { makeScratchFolder, removeQuietly } from "../../base/cleanup.ts";
import type { Progress } from "../../base/progress.ts";
import type { Upload } from "../../page/fields.ts";
import { anyResult, hasCode, type Surface } from "./surface.ts";

export const UPLOAD_METHOD = "browser.set_input_files";
const MIB = 1024 * 1024;
const LIMITS = { minBytes: MIB, maxBytes: 32 * MIB, files: 128 };

/** cmux takes a file's name and type from its path. */
export function suitsCmux(files: readonly Upload[]): boolean {
  const size = files.reduce((sum, { bytes }) => sum + bytes.length, 0);
  return size >= LIMITS.minBytes && size <= LIMITS.maxBytes && files.length <= LIMITS.files &&
    files.every(({ name, type }) => name === basename(name).trim() && type === lookup(name));
}

/** @returns False, with nothing done, if cmux cannot read the files or no longer finds the input. */
export async function uploadFromDisk(
  progress: Progress,
  surface: Surface,
  selector: string,
  uploads: readonly Upload[],
): Promise<boolean> {
  const folder = makeScratchFolder("upload");
  try {
    const files = await Promise.all(uploads.map(async ({ name, bytes }) => {
      const path = join(await Deno.makeTempDir({ dir: folder }), name);
      await Deno.writeFile(path, bytes);
      return path;
    }));
    await surface.request(progress, UPLOAD_METHOD, { selector, files }, anyResult);
    return true;
  } catch (error) {
    if (hasCode(error, "invalid_params", "not_found")) return false;
    throw error;
  } finally {
    await removeQuietly(folder);
  }
}
