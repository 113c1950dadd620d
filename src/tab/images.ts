/** Work on pixels. The library is loaded only when there is some. */
import type { Picture } from "./capture.ts";

const DISPLAY_SIDE = 1024;
const DISPLAY_BYTES = 150 * 1024;

async function loadSharp() {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  return sharp;
}

export async function convertImage(png: Uint8Array, format: "png" | "jpeg" | "webp"): Promise<Uint8Array> {
  return format === "png" ? png : await (await loadSharp())(png).toFormat(format, { quality: 90 }).toBuffer();
}

/** A copy that is small enough for a model to look at. */
export async function shrinkForDisplay(
  { png, width, height }: Picture,
): Promise<{ bytes: Uint8Array; mimeType: string }> {
  if (Math.max(width, height) <= DISPLAY_SIDE && png.length <= DISPLAY_BYTES) {
    return { bytes: png, mimeType: "image/png" };
  }
  const sharp = await loadSharp();
  for (let side = Math.min(DISPLAY_SIDE, Math.max(width, height)), quality = 80;;) {
    const bytes = await sharp(png, { limitInputPixels: false })
      .resize(side, side, { fit: "inside", kernel: "linear" })
      .jpeg({ quality, optimiseCoding: false })
      .toBuffer();
    if (bytes.length <= DISPLAY_BYTES) return { bytes, mimeType: "image/jpeg" };
    if (quality > 50) quality -= 20;
    else side = Math.floor(side * 0.75);
  }
}
