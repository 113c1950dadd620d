import { extname, join } from "node:path";
import * as z from "zod";
import { TabspecError } from "../../../base/errors.ts";
import { quote } from "../../../base/text.ts";
import { toBase64 } from "../../../base/value_codec.ts";
import { capture, type Picture } from "../../../tab/capture.ts";
import { convertImage } from "../../../tab/images.ts";
import { type Call, onTab } from "../call.ts";
import { saveFile } from "../files.ts";
import { flag, options, selector } from "../parameters.ts";
import { within } from "../places.ts";
import type { OnTab } from "../scope.ts";
import { PICTURE_OPTIONS, toFraming } from "./picture_options.ts";

type Format = "png" | "jpeg" | "webp";

const FORMATS: Record<string, Format> = {
  ".png": "png",
  ".jpg": "jpeg",
  ".jpeg": "jpeg",
  ".webp": "webp",
};

const screenshotOptions = options({
  selector: selector.optional(),
  ...PICTURE_OPTIONS,
  style: z.string().optional(),
  save: z.string().optional(),
  path: z.string().optional(),
  silent: flag,
  annotate: flag,
  encoding: z.enum(["binary", "base64"]).optional(),
  type: z.enum(["png", "jpeg", "webp"]).optional(),
  quality: z.number().int().min(0).max(100).optional(),
});
export type ScreenshotOptions = z.output<typeof screenshotOptions>;

function destinationOf({ workspace }: OnTab, save: string): { path: string; format: Format } {
  const path = workspace.resolve(save, "write", "save");
  // The link's target counts too: a picture must not land on another kind of file.
  const format = FORMATS[extname(save).toLowerCase()];
  if (format && format === FORMATS[extname(path).toLowerCase()]) return { path, format };
  throw new TabspecError(`Cannot save ${quote(save)}: it is not an image file's name`, {
    next: "End it with .png, .jpg or .webp",
  });
}

export interface Screenshot {
  picture: Picture;
  format: Format;
  /** The picture in that format. */
  file: Uint8Array;
  /** Where it was saved, or else its place in the run folder. */
  path: string;
}

/** Takes the picture, records it, and saves it where the options or the config say. */
export async function takeScreenshot(scope: OnTab, given: ScreenshotOptions): Promise<Screenshot> {
  const { tab, progress, recorder, screenshotDir, workspace, step } = scope;
  const target = given.selector === undefined ? scope.target : within(scope, given.selector);
  const { subject, framing } = toFraming(scope, target, given);
  const save = given.save ?? given.path;
  const chosen = save === undefined ? undefined : destinationOf(scope, save);
  const format = given.type ?? chosen?.format ?? "png";
  if (chosen && chosen.format !== format && !target.isLenient) {
    throw new TabspecError(`${quote(save!)} is not a name for a ${format} file`);
  }
  if (given.quality !== undefined && format === "png") {
    throw new TabspecError("a PNG has no quality", { next: 'Add type: "jpeg", or leave quality out' });
  }
  if (given.annotate && scope.syntax.isPlain) {
    throw new TabspecError("annotate draws the refs of scripts, which a test's selectors do not take", {
      next: 'Leave it out, and use ariaSnapshot({ mode: "ai", boxes: true })',
    });
  }

  const picture = await capture(tab, progress, subject, {
    ...framing,
    isTransparent: framing.isTransparent && format !== "jpeg",
    showsRefs: given.annotate,
    enclosesElement: target.isLenient,
  });
  const name = recorder.nextScreenshotName();
  const copy = chosen?.path ?? (screenshotDir && join(screenshotDir, name.replace(/png$/, format)));
  const file = await convertImage(picture.png, format, given.quality);
  if (copy) await saveFile(scope, copy, file);
  const kept = await recorder.noteScreenshot(picture, name, { step, saved: copy && workspace.nameOf(copy) });
  return { picture, format, file, path: copy ?? kept };
}

export function screenshotting(run: (scope: OnTab, given: ScreenshotOptions) => unknown): Call<OnTab> {
  return onTab({
    effect: "reads",
    about: "picture",
    givesBuffer: true,
    verb: "take a screenshot",
    parameters: { options: screenshotOptions },
    run: (scope, { options }) => run(scope, options),
  });
}

/** Gives the picture itself. */
export const screenshot: Call<OnTab> = screenshotting(async (scope, given) => {
  const { file } = await takeScreenshot(scope, given);
  return given.encoding === "base64" ? toBase64(file) : file;
});
