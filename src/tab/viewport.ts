import * as z from "zod";

const side = z.number().int().min(1).max(8192);

export const viewportSchema = z.strictObject({
  width: side,
  height: side,
  deviceScaleFactor: z.number().positive().max(4).default(1),
});

export const DEFAULT_VIEWPORT = { width: 1280, height: 720, deviceScaleFactor: 1 };
