/** The shape of `run.json`. docs/reference/run-folder.md describes each field. */

export type Json = string | number | boolean | null | Json[] | { [key: string]: Json };
export type SpecStatus = "passed" | "failed" | "timedOut" | "skipped" | "interrupted";
export type Display = { type: "text"; text: string } | { type: "image"; data: string; mimeType: string };

type Content = { digest: string; size: number };
type Picture = Content & { width: number; height: number };
/** The step during which something began. */
type Anchor = { step?: number };
/** A page state: its index in the spec's `states.pack`, or why it was not taken. */
type StateRef = { state: number } | { leftOut: string };
type Coverage = "full" | "site" | "page" | "urls";
type UsedFile = { path: string; digest?: string; size?: number; missing?: true; folder?: true };

export type BodyRecord =
  | Content
  | { missing: "incomplete" | "lost" | "tooLarge" | "redirect" | "failed"; reason: string; partial?: Content };

export interface SpecErrorRecord {
  name: string;
  message: string;
  file?: string;
  line?: number;
  column?: number;
  codeFrame?: string;
  callers?: string[];
  /** The page as the failure left it. */
  url?: string;
  ariaSnapshot?: string;
  screenshot?: string;
  state?: StateRef;
}

type HappeningKind = "pageError" | "consoleError" | "request" | "dialog" | "popup" | "download";

/** What a result tells of all that happened beside the script. */
export interface MeanwhileRecord {
  events: {
    kind: HappeningKind;
    type?: string;
    url?: string;
    text?: string;
    outcome?: string;
    promptText?: string;
    count: number;
    earlier?: true;
  }[];
  omitted?: { [kind in HappeningKind]?: number };
  url?: string;
  loading?: {
    awaits: "navigation" | "document" | "load" | "requests";
    requests: { method: string; url: string }[];
    count: number;
    isOver?: true;
  };
}

export interface StepRecord {
  index: number;
  call: string;
  /** Absent from what 0.1.0 stored. */
  effect?: "acts" | "sets" | "reads" | "waits" | "asserts";
  /** The call's topic, such as `cookies`. */
  about?: string;
  on?: string;
  args: Json[];
  result: Json;
  /** The page around an action or a failed assertion, under `trace`. */
  snapshots?: { before: StateRef; after: StateRef };
  /** What it waited for and tried again, under `trace`. */
  log?: string[];
  error?: string;
  within?: string[];
  inBranch?: true;
  matches?: number;
  file?: string;
  line?: number;
  startMs: number;
  durationMs: number;
}

export interface ResponseRecord extends Anchor {
  method: string;
  url: string;
  type: string;
  status: number;
  statusText: string;
  headers: Record<string, string>;
  requestHeaders: Record<string, string>;
  requestBody?: BodyRecord;
  body: BodyRecord;
  fromServiceWorker?: true;
  answeredBy?: "route" | "replay" | "allowHosts";
  byBrowser?: true;
  timing?: "poll" | "leaving" | "late";
  /** When each event of an `EventSource` came. */
  events?: (Anchor & { at: SocketMoment })[];
}

/** Its time, its place among all that happened on sockets and streams, and how many requests had begun by then. */
interface SocketMoment {
  ms: number;
  turn: number;
  requests: number;
}

export interface SocketRecord extends Anchor {
  at: SocketMoment;
  url: string;
  /** Absent if it never opened. */
  protocol?: string;
  answeredBy?: ResponseRecord["answeredBy"];
  sent: number;
  received: number;
  /** A JSON list. */
  frames: Content;
  /** Why later frames were left out. */
  cut?: string;
  error?: string;
  closed?: { at: SocketMoment; by?: "page" | "server"; code?: number; reason?: string; wasClean?: boolean };
}

export interface ComparisonRecord extends Anchor {
  name: string;
  baseline: string;
  outcome: "same" | "different" | "missing" | "written";
  differentPixels?: number;
  expected?: Picture;
  actual: Picture;
  diff?: Picture;
}

export interface ReadRecord extends UsedFile {
  speculation: "committed" | "discarded" | "declined" | "none";
  reason?: string;
  unused?: true;
}

export interface SpecRecord {
  id: string;
  file?: string;
  line?: number;
  tags?: string[];
  annotations?: { type: string; description?: string }[];
  repeat?: number;
  status: SpecStatus;
  flaky?: true;
  attempts?: Omit<SpecRecord, "flaky" | "attempts">[];
  cached: boolean;
  cacheNote?: string;
  unrepeatable?: string;
  source?: Content & { redacted?: true };
  durationMs: number;
  baseUrl?: string;
  viewport?: { width: number; height: number; deviceScaleFactor: number };
  isolated?: boolean;
  /** Under `--isolation reset`, which kind of tab it had, and why the tab of the spec before could not serve. */
  isolation?: { tab: "reset" | "fresh"; reason?: string };
  cmuxWay?: "methods" | "repl";
  coverage?: { fetch: Coverage; documents: Coverage; subresources: Coverage };
  value: Json;
  displays: Display[];
  error?: SpecErrorRecord;
  steps: StepRecord[];
  responses: ResponseRecord[];
  sockets?: SocketRecord[];
  screenshots: (Anchor & Picture & { file?: string; saved?: string; onFailure?: true })[];
  comparisons?: ComparisonRecord[];
  states?: { pack: Content; texts: Content[] };
  /** For its states on a tab that was already open: the styles, fonts and images that earlier scripts loaded, by URL. */
  earlierResources?: Record<string, Content & { contentType: string }>;
  /** With its states: the lines around those steps that were made in other files than its own. */
  excerpts?: { file: string; line: number; text: string }[];
  film?: (Picture & { atMs: number })[];
  console: (Anchor & { level: string; text: string })[];
  pageErrors: (Anchor & { message: string; stack?: string })[];
  dialogs: (Anchor & { type: string; message: string; accepted: boolean; promptText?: string })[];
  downloads: (Anchor & { url: string; filename: string; body: BodyRecord })[];
  /** Absent from what 0.1.0 stored. */
  meanwhile?: MeanwhileRecord;
  reads: ReadRecord[];
  files: (UsedFile & { use: "spec" | "import" | "upload" | "served" | "replayed" | "baseline" })[];
  writes: (Content & { path: string })[];
  unrecorded: string[];
  context: {
    placeholders: Record<string, string>;
    params: Record<string, Json>;
    settings: Record<string, Json | undefined>;
    ignored?: { params: string[]; fields: string[]; reads?: true };
  };
  digests: { inputs: string; steps: string; network: string };
  notes: string[];
}

export interface RunRecord {
  /** 2 for a new run. */
  format: 1 | 2;
  driver: string;
  status: "passed" | "failed" | "interrupted";
  digest: string;
  startedAt: string;
  durationMs: number;
  versions: { tabspec: string; browser?: string };
  shard?: { index: number; total: number; suite: string };
  specs: SpecRecord[];
  /** Hashes over the whole record and the folder's files. Format 1 has none. */
  seal?: { digest: string; specs: string[]; files: Record<string, string> };
}

export {};
