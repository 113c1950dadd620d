/** What the gjs program may say. */
import * as z from "zod";

export const cookiesSchema = z.array(z.object({
  name: z.string(),
  value: z.string(),
  domain: z.string(),
  path: z.string(),
  secure: z.boolean(),
  httpOnly: z.boolean(),
  sameSite: z.enum(["Strict", "Lax", "None"]).optional(),
  expires: z.number().nullable(),
}));

export const scriptResultSchema = z.discriminatedUnion("ok", [
  z.object({ ok: z.literal(true), json: z.string().optional() }),
  z.object({ ok: z.literal(false), message: z.string(), gone: z.boolean().optional() }),
]);

export const framesSchema = z.array(z.object({
  frameId: z.string(),
  parentFrameId: z.string().nullable(),
  url: z.string(),
  name: z.string(),
  origin: z.string(),
}));

const eventSchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("committed"), url: z.string(), status: z.number().optional() }),
  z.object({ type: z.literal("failed"), url: z.string(), message: z.string(), cancelled: z.boolean() }),
  z.object({ type: z.literal("urlChanged"), url: z.string() }),
  z.object({ type: z.literal("titleChanged"), title: z.string() }),
  z.object({
    type: z.literal("download"),
    id: z.string(),
    url: z.string(),
    filename: z.string(),
    path: z.string().optional(),
    outcome: z.enum(["saved", "cancelled", "failed"]),
  }),
  z.object({ type: z.literal("downloadStarted"), id: z.string(), url: z.string(), filename: z.string() }),
  z.object({ type: z.literal("loadState"), state: z.enum(["domcontentloaded", "load"]) }),
  z.object({
    type: z.literal("dialog"),
    dialog: z.object({
      id: z.string(),
      type: z.enum(["alert", "confirm", "prompt", "beforeunload"]),
      message: z.string(),
      defaultText: z.string(),
    }),
  }),
  z.object({ type: z.literal("dialogClosed"), id: z.string() }),
  z.object({ type: z.literal("crashed") }),
  z.object({ type: z.literal("closeRequested") }),
  z.object({ type: z.literal("frameNavigated"), frameId: z.string(), url: z.string(), sameDocument: z.boolean() }),
  z.object({
    type: z.literal("network"),
    stage: z.enum(["request", "response", "requestfinished", "requestfailed"]),
    exchange: z.object({
      requestId: z.string(),
      url: z.string(),
      method: z.string(),
      resourceType: z.string(),
      status: z.number().optional(),
      headers: z.record(z.string(), z.string()),
      failure: z.string().optional(),
    }),
  }),
  z.object({ type: z.literal("console"), level: z.string(), text: z.string() }),
  z.object({ type: z.literal("pageError"), message: z.string(), stack: z.string() }),
  z.object({ type: z.literal("fileChooser"), id: z.string(), multiple: z.boolean() }),
]);

export const messageSchema = z.union([
  z.object({ view: z.number(), event: eventSchema }),
  z.object({ view: z.number(), popup: z.number(), url: z.string() }),
  z.object({ id: z.number(), error: z.string() }),
  z.object({ id: z.number(), result: z.unknown() }),
]);

export type ViewMessage = Extract<z.infer<typeof messageSchema>, { view: number }>;
