/** What a script's call is made on, as the script describes it. */
import * as z from "zod";
import type { CallSetting } from "../sandbox/expect_wire.ts";
import type { Receiver } from "../sandbox/messages.ts";

const id = z.number().int();
const dialect = z.object({ playwright: z.literal(true).optional() });

export const receiverSchema: z.ZodType<Receiver> = z.discriminatedUnion("kind", [
  dialect.extend({ kind: z.enum(["global", "browser", "context"]) }),
  dialect.extend({ kind: z.literal("request"), jar: id }),
  dialect.extend({ kind: z.enum(["tab", "page"]), tab: id }),
  dialect.extend({ kind: z.literal("frame"), tab: id, frameId: z.string() }),
  dialect.extend({ kind: z.enum(["handle", "response", "download", "route"]), id }),
  dialect.extend({
    kind: z.literal("locator"),
    base: z.lazy(() => receiverSchema),
    chain: z.array(z.object({ member: z.string(), args: z.array(z.unknown()) })),
    timeout: z.number().nonnegative().optional(),
  }),
]);

export const settingSchema: z.ZodType<CallSetting> = z.object({
  within: id.optional(),
  defaultTimeout: z.number().nonnegative().optional(),
});

/** One of our objects, passed as an argument. */
export class ScriptObject {
  constructor(readonly receiver: Receiver) {}
}
