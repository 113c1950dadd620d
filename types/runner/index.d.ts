/// <reference lib="esnext.disposable" />
/** What a Deno program imports from "tabspec/runner". See docs/reference/library.md. */
import type { RunConfig, TabConfig } from "./config.d.ts";
import type * as gates from "./gates.d.ts";
import type { Display, RunRecord, SpecRecord } from "./record.d.ts";

export type * from "./config.d.ts";
export type * from "./record.d.ts";
export type * from "./gates.d.ts";

/** An embedding program's handlers. They may be added and removed at any time. */
export const Gates: new (options?: gates.GateOptions) => Gates;
export type Gates = gates.Gates;
/** Decides which work may be done before a script asks for it, and whether its result may then be used. */
export const SpeculationHost: new (options: gates.SpeculationHostOptions) => SpeculationHost;
export type SpeculationHost = gates.SpeculationHost;

/** A failure that tabspec can explain. */
export class TabspecError extends Error {
  /** What was tried, one line each. */
  log: readonly string[];
  /** Elements that may have been meant. */
  nearest: readonly string[];
  /** What to do about it. */
  next: string | undefined;
  position: { file: string; line: number; column: number } | undefined;
}
/** Wrong options or config. */
export class UsageError extends TabspecError {}
/** No browser, no cmux, or no place to write. */
export class EnvironmentError extends TabspecError {}
/** The script threw, or one of its calls failed. */
export class ScriptError extends TabspecError {
  /** What it had displayed by then, and its record. */
  readonly result: ScriptResult;
}
/** The script's own `timeoutMs` ran out. Its `name` is "TimeoutError". */
export class ScriptTimeoutError extends ScriptError {}
/** Its signal was aborted, or its tab closed. Its `name` is "AbortError". */
export class ScriptAbortError extends ScriptError {}

/** Reached as `tool.<name>(args)`. `signal` is aborted when the script ends, times out or is aborted. */
export type Tool = (args: never, context: { signal: AbortSignal }) => unknown;
export type Tools = Readonly<Record<string, Tool>>;

export type RunEvent =
  | { type: "runStart"; total: number; workers: number; driver: string }
  | { type: "specStart"; id: string }
  | { type: "specEnd"; spec: SpecRecord }
  | { type: "runAbandoned" }
  | { type: "runEnd"; run: RunRecord; folder: string };

export interface SharedOptions {
  /** Where the workspace is looked for. By default, the current folder. */
  cwd?: string;
  gates?: Gates;
  /** Read at every use. */
  speculation?: Omit<gates.SpeculationSettings, "approvals">;
}

export interface LibraryRunOptions extends SharedOptions {
  /** Files, folders or globs. By default, the config's. */
  paths?: string[];
  /** Keys of `tabspec.json`. They win over the file, as flags do. */
  config?: RunConfig;
  tools?: Tools;
  onEvent?(event: RunEvent): void;
  /** Interrupts the run. Its record is still written. */
  signal?: AbortSignal;
}

/** Runs specs as `tabspec run` does, and prints nothing. */
export function run(options?: LibraryRunOptions): Promise<{ record: RunRecord; folder: string }>;

export interface OpenTabOptions extends SharedOptions {
  /** Keys of `tabspec.json`. They win over the file, as flags do. */
  config?: TabConfig;
  /** The UUID of a cmux surface to attach to. It is left open. */
  surface?: string;
  /** Gives up on opening. */
  signal?: AbortSignal;
}

export interface AgentTab extends AsyncDisposable {
  /** `headless://<id>` or `cmux://<surface>`. */
  readonly endpoint: string;
  readonly url: string;
  /** The run folder, which has a record for each script once the tab is closed. */
  readonly folder: string;
  readonly isClosed: boolean;
  /** Aborts any script, and ends the browser. A surface that was attached to stays open. */
  close(): Promise<void>;
}

/** Opens a tab for {@link runScript}, or attaches to a cmux surface. */
export function openTab(options?: OpenTabOptions): Promise<AgentTab>;

export interface RunScriptOptions {
  code: string;
  /** By default, the config's `timeout`. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** JSON values. They add to the config's. */
  params?: Record<string, unknown>;
  tools?: Tools;
}

export interface Screenshot {
  dest: string;
  mimeType: string;
  bytes: number;
  width: number;
  height: number;
}

export interface ScriptResult {
  value: unknown;
  displays: Display[];
  screenshots: Screenshot[];
  record: SpecRecord;
  /** Its process was stopped by force, and took all variables with it. */
  lostVariables: boolean;
}

/** Runs a script on `tab`, after any that is running there. The page and top-level variables stay for the next. */
export function runScript(tab: AgentTab, options: RunScriptOptions): Promise<ScriptResult>;
