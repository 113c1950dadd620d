/** cmux captures the viewport only. Anything else is cut out of that, or put together from several. */
import * as z from "zod";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import type { Box, Point } from "../../page/protocol.ts";
import { covers, toPicture } from "../../tab/capture.ts";
import { compose, type Tile } from "../../tab/images.ts";
import type { PageChannel } from "./channel.ts";
import { hasCode, type Surface } from "./surface.ts";

const RESTORE_PATIENCE_MS = 2000;
const PAINT_PATIENCE_MS = 500;
const RETRY_MS = 50;
/** These also mean that another capture is under way, which may be one that we gave up on. */
const BUSY = { codes: ["internal_error", "timeout"], tries: 20 };
const screenshotResult = z.object({ png_base64: z.string() });
const pointSchema = z.object({ x: z.number(), y: z.number() });

/** Calls a method of the tools in the page. */
export type UseTool = (progress: Progress, call: string) => Promise<string>;

/** cmux captures what was last painted. A hidden page paints nothing, until cmux renders it for the capture. */
export async function awaitPaint(progress: Progress, channel: PageChannel): Promise<void> {
  const painted = `document.hidden ? "" : new Promise((done) =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(""))))`;
  await attemptWithin(PAINT_PATIENCE_MS, (patience) => channel.runInAgent(patience, painted), progress.signal);
}

export async function captureViewport(progress: Progress, surface: Surface): Promise<Uint8Array> {
  const { png_base64 } = await progress.poll(
    (count) =>
      surface.request(progress, "browser.screenshot", {}, screenshotResult, true).catch((error) => {
        const mayPass = hasCode(error, "screenshot_mismatch") || (hasCode(error, ...BUSY.codes) && count < BUSY.tries);
        if (!mayPass) throw error;
        progress.log(`cmux has not taken the picture (${error.code})`);
        return undefined;
      }),
    RETRY_MS,
  );
  return fromBase64(png_base64);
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
