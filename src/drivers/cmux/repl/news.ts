/** The shape of what the resident sends back. Any client can run cells in a session, so it is checked. */
import * as z from "zod";
import type { News } from "../../../page/repl/wire.ts";

const [text, id] = [z.string(), z.number()];
const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape });

const tabEvent = z.discriminatedUnion("type", [
  event("dialog", {
    id,
    dialog: z.object({
      type: z.enum(["alert", "confirm", "prompt", "beforeunload"]),
      message: text,
      defaultValue: text,
    }),
  }),
  event("popup", { popup: text, url: text }),
  event("download", { id, url: text, filename: text }),
  event("downloaded", { id, path: text.optional(), error: text.optional() }),
  event("chooserDismissed", {}),
  event("response", { url: text, status: z.number().catch(0) }),
  event("documentFailed", { url: text }),
  event("crash", {}),
  event("close", {}),
]);

export const newsSchema: z.ZodType<News[]> = z.array(z.union([
  z.object({ tab: text, event: tabEvent }),
  z.object({ order: id, error: z.object({ code: text, message: text }) }),
  z.object({ order: id, value: z.unknown().optional() }),
]));
