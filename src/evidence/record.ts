/** The shape of `run.json`. docs/reference/run-folder.md describes it for readers. */
import * as z from "zod";
import type { Json } from "../base/value_codec.ts";
import { EFFECTS, TOPICS } from "../protocol/traits.ts";
import { isAsset } from "../tab/assets.ts";
import { meanwhileSchema } from "./meanwhile/schema.ts";
import { volatileRuleSchema } from "./volatile.ts";

/** What is written. Format 1, which 0.1.0 wrote, is still read. */
export const RUN_FORMAT = 2;
export type RunFormat = 1 | typeof RUN_FORMAT;

/** What JSON.parse gave is JSON throughout. To walk it again would cost time, and for a deep value the stack. */
const json = z.custom<Json>((value) => value !== undefined, "Invalid input: expected a value");
const digest = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const count = z.number().int().nonnegative();
const content = z.object({ digest, size: count });
const headers = z.record(z.string(), z.string());
/** The step during which something began. Absent when no step was running. */
const anchor = { step: count.optional() };

const coverage = z.enum(["full", "site", "page", "urls"]);

const status = z.enum(["passed", "failed", "timedOut", "skipped", "interrupted"]);

const display = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("image"), data: z.string(), mimeType: z.string() }),
]);

/** A page state: its index in the spec's `states.pack`, or why it was not taken. Read it with `readState`. */
const stateRef = z.union([z.object({ state: count }), z.object({ leftOut: z.string() })]);

const specError = z.object({
  name: z.string(),
  /** The whole explanation: the cause, what was tried, the nearest elements and the next step. */
  message: z.string(),
  file: z.string().optional(),
  line: count.optional(),
  column: count.optional(),
  codeFrame: z.string().optional(),
  /** The user's own calls that led there, innermost first, as `file:line:column`. */
  callers: z.array(z.string()).optional(),
  /** The page as the failure left it. */
  url: z.string().optional(),
  ariaSnapshot: z.string().optional(),
  screenshot: digest.optional(),
  state: stateRef.optional(),
});

const stepValue = json.refine(
  (value) => Object(value).$type !== "blob" || content.safeParse(Object(value).value).success,
  "Invalid input: expected a blob's digest and size",
);

const step = z.object({
  index: count,
  call: z.string(),
  /** What the call declares of itself. Read `about` with `topicOf`, since format 1 may lack them. */
  effect: z.enum(EFFECTS).optional(),
  about: z.enum(TOPICS).optional(),
  /** The frame, popup, handle or locator that the call was made on. Absent for the spec's own tab. */
  on: z.string().optional(),
  args: z.array(stepValue),
  result: stepValue,
  error: z.string().optional(),
  /** The titles of the `test.step` calls around it, outermost first. */
  within: z.array(z.string()).optional(),
  /** Made by a branch of a `Promise.all`, so timing decides its place among its like. */
  inBranch: z.literal(true).optional(),
  /** How many elements the selector matched. */
  matches: count.optional(),
  /** The page around an action or a failed assertion, under `trace`. */
  snapshots: z.object({ before: stateRef, after: stateRef }).optional(),
  /** What it waited for and tried again, under `trace`. */
  log: z.array(z.string()).optional(),
  file: z.string().optional(),
  line: count.optional(),
  startMs: z.number(),
  durationMs: z.number(),
});

/** Either the whole body, or why not. What arrived of an unfinished body is under `partial`. */
const body = z.union([
  content,
  z.object({
    missing: z.enum(["incomplete", "lost", "tooLarge", "redirect", "failed"]),
    reason: z.string(),
    partial: content.optional(),
  }),
]);

/** When something happened on a socket or a stream: its time, its place among the like, and how many requests had begun. */
const moment = z.object({ ms: z.number(), turn: count, requests: count });

const response = z.object({
  ...anchor,
  method: z.string(),
  url: z.string(),
  /** document, script, fetch, xhr, preflight and so on. */
  type: z.string(),
  /** 0 when no response came. */
  status: count,
  statusText: z.string(),
  headers,
  requestHeaders: headers,
  requestBody: body.optional(),
  body,
  fromServiceWorker: z.literal(true).optional(),
  /** Who answered or stopped it, if not the network. */
  answeredBy: z.enum(["route", "replay", "allowHosts"]).optional(),
  /** Made by the browser for itself, as for a favicon. */
  byBrowser: z.literal(true).optional(),
  /** Timing decides how often it is made, whether it ends before its page does, or whether the spec is there to see it. */
  timing: z.enum(["poll", "leaving", "late"]).optional(),
  /** When each event of an `EventSource` came. What they say is its body. */
  events: z.array(z.object({ ...anchor, at: moment })).optional(),
});

const socket = z.object({
  ...anchor,
  at: moment,
  url: z.string(),
  /** The subprotocol, which may be empty. Absent if it never opened. */
  protocol: z.string().optional(),
  answeredBy: response.shape.answeredBy,
  sent: count,
  received: count,
  /** A JSON list. */
  frames: content,
  /** Why later frames were left out. */
  cut: z.string().optional(),
  error: z.string().optional(),
  /** Who ended it, and how, is known under `--record` and for one that is routed or replayed. */
  closed: z.object({
    at: moment,
    by: z.enum(["page", "server"]).optional(),
    code: z.number().optional(),
    reason: z.string().optional(),
    wasClean: z.boolean().optional(),
  }).optional(),
});

const screenshot = z.object({
  ...anchor,
  ...content.shape,
  width: count,
  height: count,
  /** Its second name in the run folder, which ends in `.png`. */
  file: z.string().regex(/^screenshots\/[^/]+\.png$/).optional(),
  /** Where a copy was saved, relative to the workspace. */
  saved: z.string().optional(),
  /** Taken by us after the spec failed. */
  onFailure: z.literal(true).optional(),
});

const picture = z.object({ ...content.shape, width: count, height: count });

/** What one `toHaveScreenshot` found. */
const comparison = z.object({
  ...anchor,
  name: z.string(),
  /** Relative to the workspace. */
  baseline: z.string(),
  outcome: z.enum(["same", "different", "missing", "written"]),
  differentPixels: count.optional(),
  expected: picture.optional(),
  actual: picture,
  diff: picture.optional(),
});

/** A file that the spec depended on. Without a digest, it was missing or a folder. */
const file = z.object({
  path: z.string(),
  digest: digest.optional(),
  size: count.optional(),
  missing: z.literal(true).optional(),
  folder: z.literal(true).optional(),
});

const read = z.object({
  ...file.shape,
  speculation: z.enum(["committed", "discarded", "declined", "none"]),
  reason: z.string().optional(),
  /** Begun early, and never asked for. It is not an input. */
  unused: z.literal(true).optional(),
});

const digests = z.object({ inputs: digest, steps: digest, network: digest });

/** One attempt at a spec. */
const attempt = z.object({
  id: z.string(),
  /** Where a module's test is declared. A script's file is its id. */
  file: z.string().optional(),
  line: count.optional(),
  tags: z.array(z.string()).optional(),
  /** Such as `skip` with its reason, or `fail` for a test that is meant to. */
  annotations: z.array(z.object({ type: z.string(), description: z.string().optional() })).optional(),
  /** Which of `--repeat-each` this is, from 1. Its id ends in " (repeat 2)" from the second on. */
  repeat: count.optional(),
  status,
  cached: z.boolean(),
  /** With `--cache`, why it was not reused. */
  cacheNote: z.string().optional(),
  /** Why its evidence does not tell whether it would do the same again. */
  unrepeatable: z.string().optional(),
  /** If it is `redacted`, its digest is not that of the file. */
  source: content.extend({ redacted: z.literal(true).optional() }).optional(),
  durationMs: z.number(),
  baseUrl: z.string().optional(),
  /** What the tab was like at the start. Absent if there never was one. */
  viewport: z.object({ width: count, height: count, deviceScaleFactor: z.number() }).optional(),
  isolated: z.boolean().optional(),
  /** Under `--isolation reset`, which kind of tab it had, and why the tab of the spec before could not serve. */
  isolation: z.object({ tab: z.enum(["reset", "fresh"]), reason: z.string().optional() }).optional(),
  /** How cmux was driven. */
  cmuxWay: z.enum(["methods", "repl"]).optional(),
  /** How much of the traffic `responses` has: all, all of the served site's, or only what a page can tell. */
  coverage: z.object({ fetch: coverage, documents: coverage, subresources: coverage }).optional(),
  value: json,
  displays: z.array(display),
  error: specError.optional(),
  steps: z.array(step),
  responses: z.array(response),
  sockets: z.array(socket).optional(),
  screenshots: z.array(screenshot),
  comparisons: z.array(comparison).optional(),
  /** The blobs of its page states. states/format.ts describes them. */
  states: z.object({ pack: content, texts: z.array(content) }).optional(),
  /** For its states on a tab that was already open: the styles, fonts and images that earlier specs loaded, by URL. */
  earlierResources: z.record(z.string(), content.extend({ contentType: z.string() })).optional(),
  /** With its states: the lines around those steps that were made in other files than its own. */
  excerpts: z.array(z.object({ file: z.string(), line: count, text: z.string() })).optional(),
  /** Small JPEGs of the page, oldest first. */
  film: z.array(picture.extend({ atMs: z.number() })).optional(),
  console: z.array(z.object({ ...anchor, level: z.string(), text: z.string() })),
  pageErrors: z.array(z.object({ ...anchor, message: z.string(), stack: z.string().optional() })),
  dialogs: z.array(z.object({
    ...anchor,
    type: z.string(),
    message: z.string(),
    accepted: z.boolean(),
    promptText: z.string().optional(),
  })),
  downloads: z.array(z.object({ ...anchor, url: z.string(), filename: z.string(), body })),
  /** What a result tells of all this. Read it with `meanwhileOf`, since older records lack it. */
  meanwhile: meanwhileSchema.optional(),
  /** What the script asked for with `read`. */
  reads: z.array(read),
  /** The other files that it depended on. */
  files: z.array(
    z.object({ ...file.shape, use: z.enum(["spec", "import", "upload", "served", "replayed", "baseline"]) }),
  ),
  /** What it saved in the workspace. */
  writes: z.array(z.object({ path: z.string(), ...content.shape })),
  /** Other origins that it reached in ways that `responses` may lack, as by WebSocket. */
  unrecorded: z.array(z.string()),
  /** What the digests need to know besides the record itself. */
  context: z.object({
    /** Texts that belong to this run alone, such as its port, and what stands for each. */
    placeholders: z.record(z.string().min(1), z.string()),
    params: z.record(z.string(), json),
    settings: z.object({ volatile: z.array(volatileRuleSchema).optional() }).catchall(json),
    /** The parameters and JSON fields that a replay did not match requests by, and whether only its pages and writes count. */
    ignored: z.object({ params: z.array(z.string()), fields: z.array(z.string()), reads: z.literal(true).optional() })
      .optional(),
  }),
  digests,
  /** What a reader of this record should know, such as output that was cut. */
  notes: z.array(z.string()),
});

export const specRecordSchema = attempt.extend({
  /** It passed, but only on a retry. */
  flaky: z.literal(true).optional(),
  /** The attempts before this one, oldest first. */
  attempts: z.array(attempt).optional(),
});

const shard = z.object({
  index: count,
  total: count,
  /** The digest of all shards' spec ids, by shard. So it is equal only among the parts of one division. */
  suite: digest,
  /** The settings that can change a verdict and are in no spec's `context`. */
  settings: z.record(z.string(), json).optional(),
  /** The spec files of all shards and their imports. It is not whole if one of them could not be bundled. */
  code: z.object({ files: z.array(file), isWhole: z.boolean() }).optional(),
});

const seal = z.object({
  /** Of all the rest of the record, by way of the two lists below. */
  digest,
  /** The digest of each spec's whole record, in their order. */
  specs: z.array(digest),
  /** The digest of each other file that the run wrote, by its path in the run folder. */
  files: z.record(z.string().regex(/^(blobs\/[0-9a-f]{64}|screenshots\/[^/]+\.png)$/), digest),
});

export const runRecordSchema = z.object({
  format: z.literal([1, RUN_FORMAT]),
  driver: z.string(),
  status: z.enum(["passed", "failed", "interrupted"]),
  digest,
  startedAt: z.string(),
  durationMs: z.number(),
  versions: z.object({ tabspec: z.string(), browser: z.string().optional() }),
  shard: shard.optional(),
  specs: z.array(specRecordSchema),
  /** Format 1 has none. A record that has lost it still opens, and `verify` calls it damaged. */
  seal: seal.optional(),
}).refine(({ shard, specs }) => shard || specs.length, { path: ["specs"], error: "expected at least one spec" })
  .refine(
    ({ format, specs }) => format === 1 || specs.flatMap(attemptsOf).every(({ steps }) => steps.every((s) => s.effect)),
    { path: ["specs"], error: "expected an effect in every step" },
  );

export type RunRecord = z.infer<typeof runRecordSchema>;
export type Seal = z.infer<typeof seal>;
export type SpecRecord = z.infer<typeof specRecordSchema>;
export type SpecStatus = z.infer<typeof status>;
export type SpecErrorRecord = z.infer<typeof specError>;
export type StepRecord = z.infer<typeof step>;
export type StateRef = z.infer<typeof stateRef>;
export type ResponseRecord = z.infer<typeof response>;
export type SocketRecord = z.infer<typeof socket>;
export type BodyRecord = z.infer<typeof body>;
export type ComparisonRecord = z.infer<typeof comparison>;
export type Display = z.infer<typeof display>;
export type FileRecord = z.infer<typeof file>;
export type FileUse = SpecRecord["files"][number]["use"];
export type ReadRecord = z.infer<typeof read>;
export type Digests = z.infer<typeof digests>;

/** Every attempt at a spec, oldest first. The last is the spec itself. */
export function attemptsOf(spec: SpecRecord): SpecRecord[] {
  return [...spec.attempts ?? [], spec];
}

export function statusOfRun(specs: readonly Pick<SpecRecord, "status">[]): RunRecord["status"] {
  if (specs.some(({ status }) => status === "interrupted")) return "interrupted";
  return specs.every(({ status }) => status === "passed" || status === "skipped") ? "passed" : "failed";
}

/** The page left, or the spec ended, before all of the answer had come. Nothing was wrong with the request. */
export function wasCutOff({ body, status, timing, type }: ResponseRecord): boolean {
  if (!("missing" in body) || (timing !== "leaving" && timing !== "late" && !isAsset({ type }))) return false;
  // Chromium also gives up a script or a style that is refused.
  return status < 400 &&
    (body.reason === "net::ERR_ABORTED" || (body.missing === "incomplete" && !body.reason.startsWith("net::")));
}

export function fileOf({ id, file }: Pick<SpecRecord, "id" | "file">): string {
  return file ?? id;
}

/** The id under which all repeats of a spec share a recording and baselines. */
export function unrepeatedId({ id, repeat }: Pick<SpecRecord, "id" | "repeat">): string {
  return repeat ? id.slice(0, id.lastIndexOf(" (repeat ")) : id;
}
