/** The shapes of what a page sends back. It comes through the page's own world, so it is checked. */
import * as z from "zod";
import type { Line, Reply } from "../../page/cmux/wire.ts";

const text = z.string();
const headers = z.record(text, text);
const jobResult = z.union([z.object({ value: text }), z.object({ error: text })]);
const arrived = z.union([
  z.object({ bytes: z.instanceof(Uint8Array) }),
  z.object({
    missing: z.enum(["incomplete", "lost", "tooLarge", "failed"]),
    reason: text,
    partial: z.instanceof(Uint8Array).optional(),
  }),
]);
const line = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });
const place = { frame: text, url: text };

export const lineSchema: z.ZodType<Line> = z.discriminatedUnion("type", [
  line("commit", { ...place, at: z.number(), status: z.number(), isFetched: z.boolean(), mayBeNewView: z.boolean() }),
  line("hidden", {}),
  line("left", {}),
  line("unstopped", {}),
  line("moved", place),
  line("state", { frame: text, state: z.enum(["domcontentloaded", "load"]) }),
  line("leaving", { ...place, isSure: z.boolean() }),
  line("request", { ...place, id: text, method: text, kind: text, headers, body: z.literal("follows").optional() }),
  line("held", { id: text, isBlocking: z.boolean(), redirect: z.enum(["follow", "manual", "error"]) }),
  line("requestBody", { id: text, body: arrived }),
  line("body", { id: text, body: arrived }),
  line("response", { id: text, url: text, status: z.number(), statusText: text, headers }),
  line("resource", { url: text, kind: text, status: z.number(), at: z.number() }),
  line("console", { level: text, text }),
  line("error", { message: text, stack: text }),
  line("dialog", {
    dialog: z.object({
      type: z.enum(["alert", "confirm", "prompt", "beforeunload"]),
      message: text,
      defaultValue: text,
    }),
    answer: z.object({ accepted: z.boolean(), promptText: text.optional() }),
  }),
  line("connection", { url: text }),
  line("popup", { url: text }),
  line("download", { id: text, url: text, attribute: text, disposition: text, mediaType: text }),
  line("chooser", { frame: text, input: z.number(), isMultiple: z.boolean() }),
  line("started", { ticket: text }),
  line("result", { ticket: text, result: jobResult }),
]);

export const replySchema: z.ZodType<Reply> = z.object({
  mail: z.object({
    doc: text,
    sequence: z.number(),
    frames: z.array(
      z.object({
        id: text,
        parentId: text.optional(),
        name: text,
        url: text,
        index: z.number().optional(),
        isForeign: z.literal(true).optional(),
      }),
    ).min(1),
    streams: z.array(z.object({ doc: text, start: z.number(), text })),
  }).nullable(),
  result: jobResult.optional(),
  wasSkipped: z.literal(true).optional(),
});
