/** Work on pixels. The library is loaded only when there is some. */
import { TabspecError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import type { Box } from "../page/protocol.ts";

const DISPLAY_SIDE = 1024;
const THUMBNAIL_SIDE = 400;
const DISPLAY_BYTES = 150 * 1024;

export interface Picture {
  png: Uint8Array;
  width: number;
  height: number;
}

async function loadSharp() {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  return sharp;
}

/** Loads the library now, while there is something else to wait for. */
export function prepareForImages(): void {
  loadSharp().catch(() => {});
}

export async function convertImage(
  png: Uint8Array,
  format: "png" | "jpeg" | "webp",
  quality = 90,
): Promise<Uint8Array> {
  return format === "png"
    ? png
    : await (await loadSharp())(png).toFormat(format, { quality: Math.max(1, quality) }).toBuffer();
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

export interface Tile {
  png: Uint8Array;
  /** Where its corner lies in the result. It may stick out on any side. */
  left: number;
  top: number;
}

/** A PNG of `tiles` on white, the later on top. */
export async function compose(tiles: Tile[], width: number, height: number): Promise<Uint8Array> {
  const sharp = await loadSharp();
  const channels = 3;
  const canvas = new Uint8Array(width * height * channels).fill(255);
  for (const { png, left, top } of tiles) {
    const { data, info } = await sharp(png).removeAlpha().toColourspace("srgb").raw().toBuffer({
      resolveWithObject: true,
    });
    const [from, to] = [Math.max(0, left), Math.min(width, left + info.width)];
    for (let y = Math.max(0, top); from < to && y < Math.min(height, top + info.height); y++) {
      const start = ((y - top) * info.width + from - left) * channels;
      canvas.set(data.subarray(start, start + (to - from) * channels), (y * width + from) * channels);
    }
  }
  return await sharp(canvas, { raw: { width, height, channels }, limitInputPixels: false }).png({ compressionLevel: 3 })
    .toBuffer();
}

/** Four bytes for each: red, green, blue and alpha. */
export interface Pixels {
  data: Uint8Array;
  width: number;
  height: number;
}

export async function decodePixels(png: Uint8Array): Promise<Pixels> {
  const { data, info: { width, height } } = await (await loadSharp())(png).toColourspace("srgb").ensureAlpha().raw()
    .toBuffer({ resolveWithObject: true });
  return { data, width, height };
}

export async function encodePixels({ data, width, height }: Pixels): Promise<Uint8Array> {
  return await (await loadSharp())(data, { raw: { width, height, channels: 4 } }).png({ compressionLevel: 3 })
    .toBuffer();
}

export async function resize(png: Uint8Array, width: number, height: number): Promise<Uint8Array> {
  return await (await loadSharp())(png).resize(width, height, { fit: "fill" }).png({ compressionLevel: 3 }).toBuffer();
}

async function parseColor(background: string): Promise<Uint8Array> {
  const sharp = await loadSharp();
  try {
    return await sharp({ create: { width: 1, height: 1, channels: 4, background } }).raw().toBuffer();
  } catch {
    throw new TabspecError(`maskColor ${quote(background)} is not a colour`, {
      next: 'Use a name, "#rrggbb", rgb() or hsl()',
    });
  }
}

/** Covers every pixel that `boxes` touch. */
export async function paintOver(png: Uint8Array, boxes: Box[], color: string): Promise<Uint8Array> {
  const [pixels, paint] = await Promise.all([decodePixels(png), parseColor(color)]);
  const { data, width, height } = pixels;
  const opacity = paint[3]! / 255;
  for (const box of boxes) {
    const [left, right] = [Math.max(0, Math.floor(box.x)), Math.min(width, Math.ceil(box.x + box.width))];
    for (let y = Math.max(0, Math.floor(box.y)); y < Math.min(height, box.y + box.height); y++) {
      for (let at = (y * width + left) * 4; at < (y * width + right) * 4; at += 4) {
        for (let i = 0; i < 3; i++) data[at + i] = Math.round(paint[i]! * opacity + data[at + i]! * (1 - opacity));
      }
    }
  }
  return await encodePixels(pixels);
}

/** A frame of a film strip. */
export async function thumbnail(png: Uint8Array): Promise<{ bytes: Uint8Array; width: number; height: number }> {
  const { data, info: { width, height } } = await (await loadSharp())(png)
    .resize(THUMBNAIL_SIDE, THUMBNAIL_SIDE, { fit: "inside", withoutEnlargement: true, kernel: "linear" })
    .jpeg({ quality: 60 }).toBuffer({ resolveWithObject: true });
  return { bytes: data, width, height };
}
