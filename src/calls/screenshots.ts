import { extname, join } from "node:path";
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import { describeBytes } from "../base/limits.ts";
import { quote } from "../base/text.ts";
import { toBase64 } from "../base/value_codec.ts";
import { capture } from "../tab/capture.ts";
import { convertImage, shrinkForDisplay } from "../tab/images.ts";
import { type Call, call, type CallContext } from "./definition.ts";
import { saveFile } from "./files.ts";
import { narrow } from "./locators.ts";
import { flag, options, selector } from "./parameters.ts";
import { PICTURE_OPTIONS, toFraming } from "./picture_options.ts";

const FORMATS: Record<string, "png" | "jpeg" | "webp"> = {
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
  encoding: z.enum(["binary", "base64"]).optional(),
  type: z.enum(["png", "jpeg", "webp"]).optional(),
  quality: z.number().int().min(0).max(100).optional(),
});

function destinationOf({ workspace }: CallContext, save: string): { path: string; format: "png" | "jpeg" | "webp" } {
  const path = workspace.resolve(save, "write", "save");
  // The link's target counts too: a picture must not land on another kind of file.
  const format = FORMATS[extname(save).toLowerCase()];
  if (format && format === FORMATS[extname(path).toLowerCase()]) return { path, format };
  throw new TabspecError(`Cannot save ${quote(save)}: it is not an image file's name`, {
    next: "End it with .png, .jpg or .webp",
  });
}

async function takeScreenshot(context: CallContext, given: z.output<typeof screenshotOptions>): Promise<unknown> {
  const { tab, progress, recorder, screenshotDir, dialect } = context;
  const target = given.selector === undefined ? context.target : narrow(context.remotes, context, given.selector);
  const { subject, framing } = toFraming(context, target, given);
  if (given.encoding && dialect === "tab") throw new TabspecError("encoding is an option of page.screenshot()");
  const save = given.save ?? given.path;
  const chosen = save === undefined ? undefined : destinationOf(context, save);
  const format = given.type ?? chosen?.format ?? "png";
  if (chosen && chosen.format !== format) throw new TabspecError(`${quote(save!)} is not a name for a ${format} file`);
  if (given.quality !== undefined && format === "png") {
    throw new TabspecError("a PNG has no quality", { next: 'Add type: "jpeg", or leave quality out' });
  }
  if (format !== "png" && dialect === "tab" && !chosen) {
    throw new TabspecError("the run folder keeps only PNG files", { next: `Add save: "picture.${format}"` });
  }

  const picture = await capture(tab, progress, subject, framing);
  const name = recorder.nextScreenshotName();
  const copy = chosen ??
    (screenshotDir === undefined ? undefined : { path: join(screenshotDir, name.replace(/png$/, format)) });
  const file = await convertImage(picture.png, format, given.quality);
  if (copy) await saveFile(context, copy.path, file);
  const kept = await recorder.noteScreenshot(picture, name, {
    step: context.step,
    saved: copy && context.workspace.nameOf(copy.path),
  });
  if (dialect === "page") return given.encoding === "base64" ? toBase64(file) : file;

  const { width, height } = picture;
  const dest = copy?.path ?? kept;
  if (!given.silent) {
    const small = await shrinkForDisplay(picture);
    recorder.displayText(`Screenshot, ${width} × ${height}, ${describeBytes(file.length)}: ${dest}`);
    recorder.displayImage(toBase64(small.bytes), small.mimeType);
  }
  return { dest, mimeType: `image/${format}`, bytes: file.length, width, height };
}

export const screenshot: Call = call(
  "read",
  "take a screenshot",
  { options: screenshotOptions },
  (context, { options }) => takeScreenshot(context, options),
);
