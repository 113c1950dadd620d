/** What a script's call is made on, as the script describes it. */
import * as z from "zod";
import type { CallSetting } from "../sandbox/child/expect/wire.ts";
import type { Receiver } from "../sandbox/messages.ts";

const id = z.number().int();

export const receiverSchema: z.ZodType<Receiver> = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["global", "browser"]) }),
  z.object({ kind: z.enum(["tab", "page"]), tab: id }),
  z.object({ kind: z.literal("frame"), tab: id, frameId: z.string() }),
  z.object({ kind: z.enum(["handle", "response", "download", "route"]), id }),
  z.object({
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
