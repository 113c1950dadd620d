/** What a script's call is made on, as the script describes it. */
import * as z from "zod";
import type { CallSetting } from "../../protocol/expect.ts";
import { DIALECT_NAMES, type Receiver } from "../../protocol/objects.ts";

const id = z.number().int();
const spoken = z.object({ dialect: z.enum(DIALECT_NAMES) });

export const receiverSchema: z.ZodType<Receiver> = z.discriminatedUnion("kind", [
  spoken.extend({ kind: z.enum(["global", "browser"]) }),
  spoken.extend({ kind: z.literal("context"), context: id }),
  spoken.extend({ kind: z.literal("request"), context: id, jar: id.optional() }),
  spoken.extend({ kind: z.enum(["tab", "page"]), tab: id }),
  spoken.extend({ kind: z.enum(["frame", "worker"]), tab: id, frameId: z.string() }),
  spoken.extend({ kind: z.enum(["handle", "value"]), tab: id, id }),
  spoken.extend({ kind: z.enum(["response", "download", "route"]), id }),
  spoken.extend({
    kind: z.literal("locator"),
    base: z.lazy(() => receiverSchema),
    chain: z.array(z.object({ member: z.string(), args: z.array(z.unknown()) })),
    timeout: z.number().nonnegative().optional(),
  }),
]);

export const settingSchema: z.ZodType<CallSetting> = z.object({
  inBranch: z.literal(true).optional(),
  within: id.optional(),
  selectors: z.object({ engines: z.record(z.string(), z.string()), testIdAttribute: z.string().optional() }).optional(),
  defaultTimeout: z.number().nonnegative().optional(),
});

/** One of our objects, passed as an argument. */
export class ScriptObject {
  constructor(readonly receiver: Receiver) {}
}
