/** `tabspec.json`: finding it, reading it and checking it. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { messageOf, UsageError } from "../base/errors.ts";
import { isNestedOver } from "../base/json_depth.ts";
import { LIMITS } from "../base/limits.ts";
import { statOf } from "../base/stat_of.ts";
import { suggest } from "../base/suggest.ts";
import { decodeFile } from "../base/text.ts";
import { ROWS, type Table } from "./table.ts";

export const CONFIG_FILE = "tabspec.json";

const schemas = Object.fromEntries(ROWS.map(([key, { schema }]) => [key, schema])) as {
  [Key in keyof Table]: Table[Key]["schema"];
};

export const configSchema = z.strictObject({ $schema: z.string(), ...schemas }).partial();

export type Config = z.output<typeof configSchema>;
export type ConfigInput = z.input<typeof configSchema>;

const rowOf = (key: unknown) => ROWS.find(([each]) => each === key)?.[1];

function knownKeys([top, ...below]: PropertyKey[]): string[] {
  if (top === undefined) return ROWS.map(([key]) => key);
  const parent = below.filter((step) => typeof step === "string").join(".");
  const fields = Object.keys(rowOf(top)?.fields ?? {}).map((path) => path.split("."));
  return fields.filter((steps) => steps.slice(0, -1).join(".") === parent).map((steps) => steps.at(-1)!);
}

/** @param nameOf How the user knows a key: as a flag, or as a key of the file. */
export function checkConfig(raw: unknown, nameOf: (key: string) => string): Config {
  const deep = Object.entries(raw ?? {}).find(([, value]) => isNestedOver(value, LIMITS.valueDepth));
  if (deep) {
    throw new UsageError(`Invalid ${nameOf(deep[0])}: it is nested over ${LIMITS.valueDepth} levels deep`, {
      next: "Flatten it",
    });
  }
  const result = configSchema.safeParse(raw, { reportInput: true });
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  const [top] = issue.path;
  // A lone server is checked as a list of one.
  if (top === "webServer" && !Array.isArray(Object(raw).webServer)) issue.path.splice(1, 1);
  if (issue.code === "unrecognized_keys") {
    const known = knownKeys(issue.path);
    const meant = suggest(issue.keys[0]!, known);
    throw new UsageError(`Unknown key ${nameOf([...issue.path, issue.keys[0]].join("."))}`, {
      next: meant ? `Did you mean "${meant}"?` : `The keys are ${known.join(", ")}`,
    });
  }
  const expected = issue.message.replace(/^[\w ]+: (?=expected)/, "").replace(/, received \w+$/, "");
  const isShown = !rowOf(top)?.mayHoldToken?.(issue.input);
  const value = isShown ? ` ${JSON.stringify(issue.input ?? Object(raw)[top!])}` : "";
  const what = issue.path.length ? `value${value} for ${nameOf(issue.path.join("."))}` : CONFIG_FILE;
  throw new UsageError(`Invalid ${what}: ${expected}`, { next: "Correct it. tabspec run --help lists the settings" });
}

async function parseLeniently(text: string): Promise<unknown> {
  const { parse, printParseErrorCode } = await import("jsonc-parser");
  const errors: import("jsonc-parser").ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  if (!errors[0]) return value;
  const lines = text.slice(0, errors[0].offset).split("\n");
  const problem = printParseErrorCode(errors[0].error).replace(/(?<=.)[A-Z]/g, " $&").toLowerCase();
  throw new UsageError(
    `Cannot parse ${CONFIG_FILE}: ${problem} at line ${lines.length}, column ${lines.at(-1)!.length + 1}`,
    {
      next: "It must be JSON, with keys and strings in straight double quotes. Comments and trailing commas are fine",
    },
  );
}

/** The first `playwright.config.*` in one of `folders`. */
export function findPlaywrightConfig(folders: string[]): string | undefined {
  const names = ["ts", "js", "mts", "mjs", "cts", "cjs"].map((ending) => `playwright.config.${ending}`);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find((path) => statOf(path)?.isFile);
}

/** The workspace is the nearest folder from `cwd` upwards that has a config, else `cwd`. */
export async function loadConfig(cwd: string): Promise<{ root: string; config: Config }> {
  for (let root = cwd;; root = dirname(root)) {
    let bytes: Uint8Array;
    try {
      bytes = Deno.readFileSync(join(root, CONFIG_FILE));
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) {
        throw new UsageError(`Cannot read ${join(root, CONFIG_FILE)}: ${messageOf(error)}`);
      }
      if (dirname(root) === root) return { root: cwd, config: {} };
      continue;
    }
    const text = decodeFile(
      bytes,
      ({ cause, next }) => new UsageError(`Cannot read ${CONFIG_FILE}: ${cause}`, { next }),
    );
    let raw: unknown;
    try {
      raw = JSON.parse(text);
    } catch {
      raw = await parseLeniently(text);
    }
    return { root, config: checkConfig(raw, (key) => `"${key}" in ${CONFIG_FILE}`) };
  }
}
