/** The names that every spec can use. */
import type { Assert } from "./assert.d.ts";
import type { Truthy } from "./evaluation.d.ts";
import type { Expect } from "./expect/expect.d.ts";
import type { ScriptBrowser, ScriptPage, Tab } from "./script/tab.d.ts";
import type { ParsedJson, TimeOptions } from "./values.d.ts";

/** Reads a file, by its path from the workspace. */
export interface Read {
  (path: string): Promise<string>;
  json<Value = ParsedJson>(path: string): Promise<Value>;
  bytes(path: string): Promise<Uint8Array>;
}

/** Values from `--param`, which are strings, and from the config, which may be any JSON. Augment it to name yours. */
export interface Params {
  readonly [name: string]: unknown;
}

/** The functions that an embedding program lends. */
export interface LentTools {
  readonly [name: string]: <Result = ParsedJson>(args?: unknown) => Promise<Result>;
}

/** What a script's `export default async (scope) => …` is given. */
export interface Scope {
  tab: Tab;
  page: ScriptPage;
  browser: ScriptBrowser;
  assert: Assert;
  expect: Expect;
  wait(ms: number): Promise<void>;
  /** Calls `fn`, in the script, until it gives a truthy value. */
  wait<Result>(fn: () => Result, options?: TimeOptions & { interval?: number }): Promise<Truthy<Result>>;
  display(...values: unknown[]): void;
  console: typeof console;
  read: Read;
  params: Params;
  secret(name: string): string;
  tool: LentTools;
}
