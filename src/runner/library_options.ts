/** Checks what an embedding program hands to the library. */
import { resolve } from "node:path";
import * as z from "zod";
import { UsageError } from "../base/errors.ts";
import type { KeysWhere } from "../base/setting.ts";
import { suggest } from "../base/suggest.ts";
import { Gates } from "../evidence/gates.ts";
import { checkConfig, type Config } from "../config/config.ts";
import { ROWS, type Table } from "../config/table.ts";

/** Keys that only a command can honour. */
export type CommandKey = KeysWhere<Table, { library: { instead: string } }>;
/** Keys about choosing, repeating and storing specs. In `tabspec.json` they are not meant for a tab. */
export type SpecKey = KeysWhere<Table, { library: "run" }>;

const callable = z.custom((value) => typeof value === "function", "expected a function");
const signal = z.instanceof(AbortSignal, { error: "expected an AbortSignal" });
const tools = z.record(z.string(), callable);
const shared = {
  cwd: z.string().min(1),
  config: z.looseObject({}),
  gates: z.instanceof(Gates, { error: "expected new Gates(…)" }),
  speculation: z.strictObject({ enabled: z.boolean(), maxInFlight: z.number().int().min(1) }).partial(),
  signal,
};

function isJson(value: unknown): boolean {
  try {
    return z.json().optional().safeParse(value).success && !!JSON.stringify([value]);
  } catch {
    // It holds itself.
    return false;
  }
}

const SCHEMAS = {
  run: z.strictObject({ paths: z.array(z.string()), ...shared, tools, onEvent: callable }).partial(),
  openTab: z.strictObject({ surface: z.string(), ...shared }).partial(),
  runScript: z.strictObject({
    code: z.string(),
    timeoutMs: z.number().positive().max(2 ** 31 - 1).optional(),
    signal: signal.optional(),
    params: z.record(z.string(), z.custom(isJson, "expected a JSON value")).optional(),
    tools: tools.optional(),
  }),
};

/** @throws {UsageError} */
export function checkOptions(call: keyof typeof SCHEMAS, options: unknown): void {
  const issue = SCHEMAS[call].safeParse(options).error?.issues[0];
  if (!issue) return;
  const known = Object.keys(SCHEMAS[call].shape);
  const usage = `Its options are ${known.join(", ")}${known.includes("config") ? '. Settings go under "config"' : ""}`;
  if (issue.code !== "unrecognized_keys") {
    const what = issue.path.length ? `"${issue.path.join(".")}" is` : "its options are";
    throw new UsageError(`Cannot call ${call}: ${what} invalid: ${issue.message.replace(/^Invalid input: /, "")}`, {
      next: usage,
    });
  }
  const name = [...issue.path, issue.keys[0]].join(".");
  const meant = suggest(name, known);
  throw new UsageError(`Cannot call ${call}: there is no option "${name}"`, {
    next: meant ? `Did you mean "${meant}"?` : usage,
  });
}

/** @throws {UsageError} */
export function checkOverrides(call: "run" | "openTab", given: unknown): Config {
  const overrides = checkConfig(given, (key) => `"${key}" in config`);
  for (const [key, { library }] of ROWS) {
    if (overrides[key] === undefined || library === "run and openTab" || library === call) continue;
    const next = library === "run" ? "It is about running specs: give it to run()" : library.instead;
    throw new UsageError(`Cannot use "${key}" in the config of ${call}()`, { next });
  }
  // A key without a value takes back the file's, but must not take away a default.
  const mayBeUnset = ["seed", "clock", "replay"];
  return Object.fromEntries(
    Object.entries(overrides).filter(([key, value]) => value !== undefined || mayBeUnset.includes(key)),
  );
}

/** @throws {UsageError} */
export function checkFolder(cwd: string): string {
  try {
    if (Deno.statSync(cwd).isDirectory) return resolve(cwd);
  } catch { /* It is refused below. */ }
  throw new UsageError(`Cannot use ${JSON.stringify(cwd)} as cwd: there is no such folder`, {
    next: "Name the workspace, or a folder in it",
  });
}
