/** The part of a record that sums up what happened beside the script. No digest has it. */
import * as z from "zod";

const count = z.number().int().nonnegative();

export const HAPPENING_KINDS = ["pageError", "consoleError", "request", "dialog", "popup", "download"] as const;

const happening = z.object({
  kind: z.enum(HAPPENING_KINDS),
  /** A request's method, or a dialog's type. */
  type: z.string().optional(),
  /** Of a request or a popup, or the place of a page error. */
  url: z.string().optional(),
  /** A message, a file's name, or the start of an error response's body. */
  text: z.string().optional(),
  /** A request's status or failure, a dialog's answer, or a download's size or failure. */
  outcome: z.string().optional(),
  promptText: z.string().optional(),
  count,
  /** On a kept tab, it happened before this script began. */
  earlier: z.literal(true).optional(),
});

export const meanwhileSchema = z.object({
  /** In the order in which each first happened. */
  events: z.array(happening),
  /** How many more there were, by kind. */
  omitted: z.partialRecord(happening.shape.kind, count).optional(),
  /** Where the tab was at the end, if that is not where it was at the start. */
  url: z.string().optional(),
  loading: z.object({
    awaits: z.enum(["navigation", "document", "load", "requests"]),
    requests: z.array(z.object({ method: z.string(), url: z.string() })),
    count,
    /** So it was at the script's last snapshot or picture, and it has finished since. */
    isOver: z.literal(true).optional(),
  }).optional(),
});

export type Happening = z.infer<typeof happening>;
export type HappeningKind = Happening["kind"];
export type MeanwhileRecord = z.infer<typeof meanwhileSchema>;
