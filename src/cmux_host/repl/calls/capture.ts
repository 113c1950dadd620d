import { Buffer } from "node:buffer";
import * as z from "zod";
import { evaluate } from "../evaluation.ts";
import { NativeError, notImitated } from "../native_error.ts";
import { type NativeCalls, onPage } from "./call.ts";

const Size = z.object({ width: z.number().positive(), height: z.number().positive() });
const PAGE_SIZE = `() => {
  const { scrollWidth = 0, scrollHeight = 0 } = document.scrollingElement ?? {};
  return { width: Math.max(innerWidth, scrollWidth), height: Math.max(innerHeight, scrollHeight) };
}`;

/** In inches. */
const PAPERS = {
  letter: [8.5, 11],
  legal: [8.5, 14],
  a3: [11.69, 16.54],
  a4: [8.27, 11.69],
  a5: [5.83, 8.27],
} as const;
const PER_INCH: Record<string, number> = { px: 96, in: 1, cm: 2.54, mm: 25.4 };
const Length = z.coerce.string().regex(/^[\d.]+(px|in|cm|mm)?$/)
  .transform((text) => parseFloat(text) / (PER_INCH[text.slice(-2)] ?? 96)).optional();

export const CAPTURE_CALLS: NativeCalls = {
  "tab.screenshot": onPage({
    clip: Size.extend({ x: z.number(), y: z.number() }).optional(),
    fullPage: z.boolean().optional(),
    format: z.enum(["png", "jpeg"]).default("png"),
    quality: z.number().int().min(1).max(100).optional(),
  }, async (_, { clip, fullPage, format, quality }, view) => {
    const area = fullPage ? { x: 0, y: 0, ...Size.parse(await evaluate(view, { source: PAGE_SIZE })) } : undefined;
    const png = Buffer.from(await view.snapshot(area));
    const whole = { width: png.readUInt32BE(16), height: png.readUInt32BE(20) };
    if (!clip && format === "png") return { base64: png.toString("base64"), ...whole };

    const { x = 0, y = 0, ...size } = { ...whole, ...clip };
    const [left, top] = [Math.max(0, Math.round(x)), Math.max(0, Math.round(y))];
    const width = Math.min(whole.width, Math.round(x + size.width)) - left;
    const height = Math.min(whole.height, Math.round(y + size.height)) - top;
    if (width < 1 || height < 1) throw new NativeError("invalid", "The clip is outside the image");
    const { default: sharp } = await import("sharp");
    const image = sharp(png).extract({ left, top, width, height });
    const bytes = await (format === "png" ? image.png() : image.jpeg({ quality })).toBuffer();
    return { base64: bytes.toString("base64"), width, height };
  }),

  "tab.pdf": onPage({
    format: z.string().toLowerCase().pipe(z.enum(["letter", "legal", "a3", "a4", "a5"])).default("letter"),
    width: Length,
    height: Length,
    landscape: z.boolean().default(false),
    printBackground: z.boolean().default(false),
    margin: z.unknown().optional(),
  }, async (_, { format, width = PAPERS[format][0], height = PAPERS[format][1], margin, ...rest }, view) => {
    if (!view.pdf) notImitated("On WebKitGTK, tab.pdf");
    if (margin) notImitated("tab.pdf's margin");
    return { base64: Buffer.from(await view.pdf({ width, height, ...rest })).toString("base64") };
  }),
};
