import { MiB } from "../../base/limits.ts";
import { toBase64 } from "../../base/value_codec.ts";
import type { SpecRecord } from "../../evidence/record.ts";
import { blobReader } from "../../evidence/run_folder.ts";
import type { Previews } from "../../report/html/model.ts";
import { Previewer } from "../../report/html/previews.ts";

const PICTURE_CHARS = 24 * MiB;

/** The report's previews with the pictures inside, because an `<img>` cannot send the token. */
export async function inlinePreviews(runId: string, folder: string, spec: SpecRecord): Promise<Previews> {
  const urlStart = (_: Uint8Array, extension: string) =>
    Promise.resolve(`data:image/${extension === "jpg" ? "jpeg" : extension};base64,`);
  const blobPath = (_: string, digest?: string) => Promise.resolve(digest && `runs/${runId}/blobs/${digest}`);
  const previews = await new Previewer(folder, urlStart, blobPath).previewsOf(spec);
  const read = blobReader(folder);
  let chars = 0;
  // Screenshots come after the site's own pictures, and matter more.
  for (const [digest, preview] of Object.entries(previews).reverse()) {
    if (preview.kind !== "image") continue;
    if (chars > PICTURE_CHARS) delete previews[digest];
    else chars += (preview.url += toBase64(await read(digest))).length;
  }
  return previews;
}
