/** What the gjs program may say. */
import * as z from "zod";

export const cookiesSchema = z.array(z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  secure: z.boolean(),
  expires: z.number().nullable(),
}));

export const scriptResultSchema = z.discriminatedUnion("ok", [
  z.object({ ok: z.literal(true), json: z.string().optional() }),
  z.object({ ok: z.literal(false), message: z.string(), gone: z.boolean().optional() }),
]);

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("committed"), url: z.string() }),
  z.object({ type: z.literal("failed"), url: z.string(), message: z.string(), cancelled: z.boolean() }),
  z.object({ type: z.literal("urlChanged"), url: z.string() }),
  z.object({ type: z.literal("titleChanged"), title: z.string() }),
  z.object({
    type: z.literal("download"),
    url: z.string(),
    filename: z.string(),
    path: z.string().optional(),
    outcome: z.enum(["saved", "cancelled", "failed"]),
  }),
  z.object({ type: z.literal("crashed") }),
]);

export const messageSchema = z.union([
  z.object({ view: z.number(), event: eventSchema }),
  z.object({ id: z.number(), error: z.string() }),
  z.object({ id: z.number(), result: z.unknown() }),
]);
