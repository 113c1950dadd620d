/** Compares two pictures by Playwright's measure, which is that of pixelmatch up to version 7. */
import { type Picture, toPicture } from "./capture.ts";
import { decodePixels, encodePixels, type Pixels } from "./images.ts";

const DEFAULT_THRESHOLD = 0.2;

export interface Tolerance {
  threshold?: number;
  maxDiffPixels?: number;
  maxDiffPixelRatio?: number;
}

export interface Comparison {
  isSame: boolean;
  differentPixels: number;
  drawDiff?(): Promise<Picture>;
}

/** `pixels` in the corner of a transparent canvas. */
function pad(pixels: Pixels, width: number, height: number): Uint8Array {
  if (pixels.width === width && pixels.height === height) return pixels.data;
  const [canvas, row] = [new Uint8Array(width * height * 4), pixels.width * 4];
  for (let y = 0; y < pixels.height; y++) canvas.set(pixels.data.subarray(y * row, (y + 1) * row), y * width * 4);
  return canvas;
}

export async function comparePictures(
  expected: Pick<Picture, "png">,
  actual: Pick<Picture, "png">,
  tolerance: Tolerance,
): Promise<Comparison> {
  // The usual case, which needs no library.
  if (expected.png.length === actual.png.length && expected.png.every((byte, i) => byte === actual.png[i])) {
    return { isSame: true, differentPixels: 0 };
  }
  const [{ default: pixelmatch }, before, after] = await Promise.all([
    import("pixelmatch"),
    decodePixels(expected.png),
    decodePixels(actual.png),
  ]);
  const [width, height] = [Math.max(before.width, after.width), Math.max(before.height, after.height)];
  const { threshold = DEFAULT_THRESHOLD, maxDiffPixels, maxDiffPixelRatio } = tolerance;
  const count = (output?: Uint8Array) =>
    pixelmatch(pad(before, width, height), pad(after, width, height), output, width, height, { threshold });

  const limits = [maxDiffPixels, maxDiffPixelRatio && maxDiffPixelRatio * width * height]
    .filter((limit) => limit !== undefined);
  const differentPixels = count();
  return {
    isSame: before.width === after.width && before.height === after.height &&
      differentPixels <= (limits.length ? Math.min(...limits) : 0),
    differentPixels,
    async drawDiff() {
      const data = new Uint8Array(width * height * 4);
      count(data);
      return toPicture(await encodePixels({ data, width, height }));
    },
  };
}
