import * as z from "zod";
import { controlOf } from "../../tab/control.ts";
import { type Call, onTab } from "../core/call.ts";
import { checkWritable, saveFile } from "../core/files.ts";
import { flag, options } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";

const PER_INCH: Record<string, number> = { px: 96, in: 1, cm: 2.54, mm: 25.4 };
/** Width and height, in inches. */
const FORMATS: Record<string, [number, number]> = {
  ...{ letter: [8.5, 11], legal: [8.5, 14], tabloid: [11, 17], ledger: [17, 11] },
  ...Object.fromEntries(
    [1189, 841, 594, 420, 297, 210, 148].map((mm, size) => [`a${size}`, [mm / Math.SQRT2 / 25.4, mm / 25.4]]),
  ),
};

const inches = z.union([z.number(), z.string()]).transform(String)
  .pipe(z.string().regex(/^[\d.]+(px|in|cm|mm)?$/i, 'expected a length such as "2cm"'))
  .transform((text) => parseFloat(text) / (PER_INCH[text.slice(-2).toLowerCase()] ?? PER_INCH.px!));
const side = inches.default(0);
const text = z.string().optional();

export const pdf: Call<OnTab> = onTab({
  effect: "reads",
  // Its bytes hold the time.
  about: "picture",
  isLong: true,
  givesBuffer: true,
  verb: "print the page",
  parameters: {
    options: options({
      ...{ displayHeaderFooter: flag, printBackground: flag, landscape: flag, preferCSSPageSize: flag },
      ...{ tagged: flag, outline: flag, headerTemplate: text, footerTemplate: text, pageRanges: text, path: text },
      scale: z.number().min(0.1).max(2).optional(),
      format: z.string().toLowerCase().pipe(z.enum(Object.keys(FORMATS))).optional(),
      width: inches.optional(),
      height: inches.optional(),
      margin: z.strictObject({ top: side, right: side, bottom: side, left: side }).prefault({}),
    }),
  },
  async run(scope, { options: { format, width = 8.5, height = 11, path, timeout: _, timeoutMs: __, ...rest } }) {
    const real = path && checkWritable(scope.workspace, path);
    const paper = format ? { width: FORMATS[format]![0], height: FORMATS[format]![1] } : { width, height };
    const bytes = await controlOf(scope.tab.driver).pdf({ ...rest, paper });
    if (real) await saveFile(scope, real, bytes);
    return bytes;
  },
});
