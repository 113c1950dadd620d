/** What a row of the table of settings says. The table is config/table.ts, and each driver brings rows of its own. */
import * as z from "zod";

/** The commands that run specs or scripts. */
export const SPEC_COMMANDS = ["run", "stabilize", "parity", "bench", "exec", "mcp", "serve"] as const;
export type SettingCommand = typeof SPEC_COMMANDS[number] | "verify" | "doctor" | "merge";

export interface SettingFlag {
  /** Without the dashes. A switch whose name starts with `no-` sets `false`. */
  name: string;
  /** How help names the value. Without it, the flag is a switch. */
  value?: string;
  repeatable?: true;
  commands: readonly SettingCommand[];
  /** Makes what the schema expects of a repeatable flag's values, if that is not their list. */
  parse?(given: string[]): unknown;
}

/**
 * Where two values of a setting are told apart.
 *
 * - `record`: each spec's record has it, and so does the cache's key.
 * - `cache`: a result is reused only under the same value.
 * - `shards`: `merge` refuses shards that differ in it.
 */
export type CountsIn =
  | readonly ["record", "cache", "shards"]
  | readonly ["record", "cache"]
  | readonly ["cache", "shards"]
  | readonly ["cache"]
  | readonly ["shards"]
  | readonly [];

/** For a setting that can change what a spec does. */
export const EVERYWHERE = ["record", "cache", "shards"] as const;

/** `run()` and `openTab()` take it; only `run()` does; or neither, and their error says what to do instead. */
export type LibraryUse = "run and openTab" | "run" | { instead: string };

export interface Setting<Schema extends z.ZodType = z.ZodType> {
  schema: Schema;
  /** One line for `--help`, editors and the reference. With a `no-` flag, it says what `false` does. */
  help: string;
  /** More for editors and the reference, as Markdown. Links are relative to docs/reference/. */
  details?: string;
  /** What each key of an object means, by its dotted path. */
  fields?: Record<string, string>;
  default?: z.output<Schema>;
  /** A default that is not a plain value, in words. */
  defaultText?: string;
  flag?: SettingFlag;
  /** The environment variables that the setting's own code falls back on when it is not set. */
  variables?: readonly string[];
  countsIn: CountsIn;
  library: LibraryUse;
  /** What `verify --rerun` uses in place of today's config: the recorded value, or none. */
  rerun?: "recorded" | "unset";
  /** It is made absolute, and recorded relative to the workspace. */
  isPath?: true;
  /** For a value that has paths in it, or is only sometimes one. */
  withPaths?(value: z.output<Schema>, toAbsolute: (path: string) => string): z.output<Schema>;
  /**
   * Its form in a record's settings, or undefined to leave it out. Without this it is left out at its default, so
   * that a new setting changes no digest.
   */
  toRecord?(value: z.output<Schema>, run: { isReplay: boolean }): unknown;
  /** Whether an error must not quote this wrong value. */
  mayHoldToken?(given: unknown): boolean;
}

/** Keeps a row's schema, library use and having a default in its type, from which the config's types follow. */
export function setting<Schema extends z.ZodType, const Use extends LibraryUse>(
  row: Setting<Schema> & { library: Use; default: z.output<Schema> },
): Setting<Schema> & { library: Use; default: z.output<Schema> };
export function setting<Schema extends z.ZodType, const Use extends LibraryUse>(
  row: Setting<Schema> & { library: Use },
): Setting<Schema> & { library: Use };
export function setting(row: Setting): Setting {
  return row;
}

export type SettingRows = Record<string, Setting>;

/** The keys of the rows that have this shape. */
export type KeysWhere<Rows, Shape> = { [Key in keyof Rows]: Rows[Key] extends Shape ? Key : never }[keyof Rows];

/** The rows' values once defaults are filled in. */
export type ValuesOf<Rows extends SettingRows> =
  & { [Key in keyof Rows]?: z.output<Rows[Key]["schema"]> }
  & { [Key in KeysWhere<Rows, { default: unknown }>]: z.output<Rows[Key]["schema"]> };

export const pathSchema = z.string().min(1);

function isRegExp(source: string): boolean {
  try {
    return !!new RegExp(source);
  } catch {
    return false;
  }
}

export const regExpSchema = z.string().refine(isRegExp, "expected a regular expression");
