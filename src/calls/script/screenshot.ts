import { TabspecError } from "../../base/errors.ts";
import { describeBytes } from "../../base/limits.ts";
import { toBase64 } from "../../base/value_codec.ts";
import { shrinkForDisplay } from "../../tab/images.ts";
import type { Call } from "../core/call.ts";
import type { OnTab } from "../core/scope.ts";
import { screenshotting, takeScreenshot } from "../core/shared/screenshots.ts";

/** `tab.screenshot()`, which shows the picture to its reader and says where it is. */
export const displayedScreenshot: Call<OnTab> = screenshotting(async (scope, given) => {
  if (given.encoding) throw new TabspecError("encoding is an option of page.screenshot()");
  if (given.type && given.type !== "png" && (given.save ?? given.path) === undefined) {
    throw new TabspecError("the run folder keeps only PNG files", { next: `Add save: "picture.${given.type}"` });
  }
  const { picture, format, file, path } = await takeScreenshot(scope, given);
  const { width, height } = picture;
  if (!given.silent) {
    const small = await shrinkForDisplay(picture);
    scope.recorder.displayText(`Screenshot, ${width} × ${height}, ${describeBytes(file.length)}: ${path}`);
    scope.recorder.displayImage(toBase64(small.bytes), small.mimeType);
  }
  return { dest: path, mimeType: `image/${format}`, bytes: file.length, width, height };
});
