/** cmux captures the viewport only. Anything else is cut out of that, or put together from several. */
import * as z from "zod";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import type { Box, Point } from "../../page/protocol.ts";
import { covers, toPicture } from "../../tab/capture.ts";
import { compose, type Tile } from "../../tab/images.ts";
import type { Surface } from "./surface.ts";

const RESTORE_PATIENCE_MS = 2000;
const screenshotResult = z.object({ png_base64: z.string() });
const pointSchema = z.object({ x: z.number(), y: z.number() });

/** Calls a method of the tools in the page. */
export type UseTool = (progress: Progress, call: string) => Promise<string>;

export async function captureViewport(progress: Progress, surface: Surface): Promise<Uint8Array> {
  return fromBase64((await surface.request(progress, "browser.screenshot", {}, screenshotResult, true)).png_base64);
}

export async function captureArea(
  progress: Progress,
  surface: Surface,
  useTool: UseTool,
  { clip, view }: { clip: Box; view: Box },
): Promise<Uint8Array> {
  const shots: { png: Uint8Array; at: Point }[] = [];
  if (covers(view, clip)) shots.push({ png: await captureViewport(progress, surface), at: view });
  else {
    try {
      for (let y = clip.y; y < clip.y + clip.height; y += view.height) {
        for (let x = clip.x; x < clip.x + clip.width; x += view.width) {
          const at = pointSchema.parse(JSON.parse(await useTool(progress, `showTile(${x}, ${y})`)));
          shots.push({ png: await captureViewport(progress, surface), at });
        }
      }
    } finally {
      await attemptWithin(RESTORE_PATIENCE_MS, (later) => useTool(later, "endCapture()"));
    }
  }
  // On a Retina display a CSS pixel is two of the picture's.
  const scale = toPicture(shots[0]!.png).width / view.width;
  const scaled = (length: number) => Math.round(length * scale);
  // The last tile overlaps the one before it. The earlier wins, since only the first shows what floats.
  const tiles = shots.reverse().map(({ png, at }): Tile => ({
    png,
    left: scaled(at.x - clip.x),
    top: scaled(at.y - clip.y),
  }));
  return await compose(tiles, scaled(clip.width), scaled(clip.height));
}
