/** What the parts of `tabspec serve` share. docs/reference/service.md describes the same shapes for clients. */
import type { Emitter } from "../../base/emitter.ts";
import type { Json } from "../../base/value_codec.ts";
import type { ReadRecord, RunRecord, SpecStatus } from "../../evidence/record.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";
import type { Settings } from "../../config/settings.ts";

export type RunStatus = "running" | SpecStatus;

/** A call's place in a thread: `turns[turn].rows[row]`. */
export interface Origin {
  turn: number;
  row: number;
}

export interface RunSummary {
  id: string;
  /** `running` also while it waits for a worker. */
  status: RunStatus;
  /** Only while it waits for a worker, or for its tab. */
  queued?: true;
  /** As the command line's. Null while it runs. */
  exitCode: number | null;
  /** Its path in the workspace. Absent for a run of `code`. */
  spec?: string;
  tab?: string;
  thread?: string;
  origin?: Origin;
  /** What started it, if that sees only its own runs, as a mounted tool does. */
  owner?: string;
  startedAt: string;
  durationMs?: number;
}

export interface RunView extends RunSummary {
  /** In the form that `run.json` stores. Absent while it runs, and if the script returned nothing. */
  value?: Json;
  output: string;
  /** Why it failed, or could not begin. */
  error?: string;
  /** Null while it runs, and if it never began. */
  record: RunRecord | null;
}

export interface RunRequest {
  /** Exactly one of `code` and `spec`. */
  code?: string;
  spec?: string;
  params?: Record<string, Json>;
  tab?: string;
  thread?: string;
  callId?: string;
  owner?: string;
}

export interface Runs {
  /** Answer its result with 202. @throws {HttpError} 400 for a spec that is not there, 429 if the queue is full. */
  start(request: RunRequest): Promise<{ id: string; status: "running" }>;
  /** With `owner`, only a run of that owner is found. @throws {HttpError} 404 */
  get(id: string, owner?: string): Promise<RunView>;
  /** Resolves once it has ended. One that had ended stays as it is. @throws {HttpError} 404 */
  cancel(id: string, owner?: string): Promise<RunView>;
  /** Newest first. */
  list(owner?: string): Promise<RunSummary[]>;
  /** The folder that has its blobs, unless it never began. @throws {HttpError} 404 */
  folderOf(id: string, owner?: string): Promise<string | undefined>;
  /** @returns Its name in the workspace. @throws {HttpError} 400 unless it is one spec file that may be run. */
  checkSpec(path: string): Promise<string>;
}

/** A run as its thread shows it. Its output is only the end of the run's. */
export type RunCard = RunSummary & Pick<RunView, "value" | "output" | "error">;

export type Row =
  | { type: "text" | "thinking"; text: string }
  | {
    type: "call";
    callId: string;
    /** The script. */
    text: string;
    ended: boolean;
    /** The row of the thinking block that was open when the call began. */
    block?: number;
    /** What was read early, if no run came to use it. */
    reads?: ReadRecord[];
    runs: RunCard[];
  };

export interface TurnView {
  status: "live" | "ended" | "broken";
  startedAt: string;
  /** Why it broke off. */
  error?: string;
  rows: Row[];
}

export interface ThreadView {
  id: string;
  turns: TurnView[];
  /** All of its runs, oldest first. Those with an `origin` are at their calls too. */
  runs: RunCard[];
}

export interface ThreadSummary {
  id: string;
  turns: number;
  live: boolean;
  updatedAt: string;
}

export interface Threads {
  /** @throws {HttpError} 404 */
  get(id: string): Promise<ThreadView>;
  /** The latest first. */
  list(): Promise<ThreadSummary[]>;
}

/** A turn's capability gets as far as `POST /api/runs` and `POST /api/tools`. The rest of `/api/` needs the token. */
export type Caller = { kind: "token" } | { kind: "turn"; thread: string };

/** Something is new, different or gone. `GET /api/events` sends each as the data of a `change` event. */
export interface Change {
  kind: "run" | "thread" | "tool";
  id: string;
}

export interface Service {
  readonly settings: Settings;
  /** Such as `http://127.0.0.1:4173`. */
  readonly origin: string;
  /** `<workspace>/.tabspec/service`, which only its owner can read. A second server there gets another. */
  readonly stateFolder: string;
  /** Knows the secrets and the token. */
  readonly redactor: Redactor;
  readonly runs: Runs;
  readonly threads: Threads;
  readonly changes: Emitter<{ change: Change }>;
  /** Who is calling, as of now: ask again after reading a body, as a turn may have ended. @throws {HttpError} 401 */
  callerOf(request: Request): Caller;
}
