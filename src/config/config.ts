/** `tabspec.json`: finding it, reading it and checking it. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { messageOf, UsageError } from "../base/errors.ts";
import { isNestedOver } from "../base/json_depth.ts";
import { LIMITS } from "../base/limits.ts";
import { statOf } from "../base/stat_of.ts";
import { suggest } from "../base/suggest.ts";
import { decodeFile } from "../base/text.ts";
import { permissionsSchema } from "./permissions.ts";
import { viewportSchema } from "../tab/viewport.ts";
import { serverSchema, shutdownSchema, webServerSchema } from "./web_server.ts";

export const CONFIG_FILE = "tabspec.json";
const DRIVER_NAMES = ["headless", "cmux"] as const;
const REPORTER_NAMES = ["list", "json", "junit", "github"] as const;

const path = z.string().min(1);
const time = z.number().int().min(1).max(2 ** 31 - 1);

function isRegExp(source: string): boolean {
  try {
    return !!new RegExp(source);
  } catch {
    return false;
  }
}

const regExp = z.string().refine(isRegExp, "expected a regular expression");

/** ISO 8601, where no zone means UTC so that it is the same time on every machine, or milliseconds since the epoch. */
function toInstant(given: string | number): string | undefined {
  const isCount = typeof given === "number" || /^\d{5,}$|^0$/.test(given);
  const iso = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/.exec(String(given));
  // Date would turn the 31st of February into March.
  if (!isCount && !z.iso.date().safeParse(iso?.[1]).success) return undefined;
  const date = new Date(isCount ? Number(given) : `${iso![1]}T${iso![2] ?? "00:00"}${iso![3] ?? "Z"}`);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

const hostPatternSchema = z.string().regex(
  /^((\*\.)?[\w.-]+|\[[\da-f:]+\])(:\d+)?$/i,
  "expected a host such as example.com, *.example.com or localhost:3000",
);

const toleranceSchema = z.strictObject({
  threshold: z.number().min(0).max(1),
  maxDiffPixels: z.number().int().nonnegative(),
  maxDiffPixelRatio: z.number().min(0).max(1),
}).partial();

const pageErrorsSchema = z.strictObject({ allow: z.array(regExp) });

export const configSchema = z.strictObject({
  $schema: z.string(),
  specs: z.union([path.transform((one) => [one]), z.array(path).min(1)]),
  driver: z.enum(DRIVER_NAMES),
  cmuxSocket: path,
  site: path,
  siteMounts: z.record(z.string().startsWith("/"), path),
  baseUrl: z.url({ protocol: /^https?$/, error: "expected a URL such as http://localhost:3000" }),
  out: path,
  reporters: z.array(
    z.string().regex(
      new RegExp(`^(${REPORTER_NAMES.join("|")})(=.+)?$`),
      `expected one of ${REPORTER_NAMES.join(", ")}, perhaps with =file`,
    ),
  ).min(1),
  timeout: time,
  actionTimeout: time,
  workers: z.number().int().min(1).max(64),
  grep: regExp,
  params: z.record(z.string(), z.json()),
  headed: z.boolean(),
  browser: path,
  browserSandbox: z.boolean(),
  viewport: viewportSchema,
  screenshotDir: path,
  memoryLimit: z.number().int().min(64),
  permissions: permissionsSchema,
  approvals: z.record(path, z.enum(["allow", "ask", "deny"])),
  speculate: z.boolean(),
  maxInFlight: z.number().int().min(1),
  seed: z.union([z.number().transform(String), z.string().min(1)], "expected a number or a text"),
  clock: z.union([z.number(), z.string()]).transform(toInstant).pipe(
    z.string("expected a time such as 2030-01-31T12:00:00Z"),
  ),
  volatile: z.array(regExp),
  cache: z.boolean(),
  cacheLimit: z.number().positive(),
  keepRuns: z.number().int().min(1),
  runsLimit: z.number().positive(),
  watch: z.boolean(),
  fullyParallel: z.boolean(),
  retries: z.number().int().min(0).max(100),
  repeatEach: z.number().int().min(1).max(10_000),
  maxFailures: z.number().int().min(0),
  lastFailed: z.boolean(),
  list: z.boolean(),
  grepInvert: regExp,
  shard: z.string().refine((text) => {
    const [, index, total] = /^([1-9]\d*)\/([1-9]\d{0,3})$/.exec(text) ?? [];
    return Number(index) <= Number(total);
  }, "expected i/n with i from 1 to n, such as 2/4"),
  shardBy: path,
  connect: z.url({ protocol: /^(ws|http)s?$/, error: "expected a DevTools URL such as http://localhost:9222" }),
  webServer: webServerSchema,
  record: path,
  replay: path,
  ignoreParams: z.array(z.string().min(1)),
  ignoreFields: z.array(z.string().min(1)),
  allowHosts: z.array(hostPatternSchema).min(1),
  secrets: z.array(z.string().regex(/^[A-Za-z_]\w*$/, "expected the name of an environment variable")),
  redact: z.boolean(),
  snapshotDir: path,
  updateSnapshots: z.boolean(),
  screenshotTolerance: toleranceSchema,
  failOnPageError: z.union([z.boolean(), pageErrorsSchema]),
}).partial();

export type Config = z.output<typeof configSchema>;
export type ConfigInput = z.input<typeof configSchema>;

function knownKeys(path: PropertyKey[]): string[] {
  const schema = path.length
    ? {
      permissions: permissionsSchema,
      viewport: viewportSchema,
      screenshotTolerance: toleranceSchema,
      failOnPageError: pageErrorsSchema,
      webServer: path.includes("gracefulShutdown") ? shutdownSchema : serverSchema,
    }[String(path[0])]
    : configSchema;
  return Object.keys(schema?.shape ?? {}).filter((key) => key !== "$schema");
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
  // These may hold a token.
  const isShown = top !== "connect" && !(top === "webServer" && typeof (issue.input ?? {}) === "object");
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
