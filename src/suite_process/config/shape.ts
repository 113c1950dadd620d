/** The keys of `playwright.config`, and what is wrong with a config's. */
import { readFileSync } from "node:fs";
import { suggest } from "../../base/suggest.ts";
import type { Refusal } from "../../protocol/suite.ts";
import { OPTIONS } from "../../sandbox/child/playwright/built_in_fixtures.ts";

type Fields = Record<string, unknown>;
/** The kinds of value that a key takes, parted by `|`, with exact texts in quotes. Or the keys of an object. */
type Shape = { [key: string]: string | Shape };

const KINDS: Record<string, string> = {
  ...{ string: "a text", number: "a number", boolean: "true or false" },
  ...{ object: "an object", list: "a list", regexp: "a regular expression" },
};
const MATCH = "string|regexp|list";
const TOLERANCE = { threshold: "number", maxDiffPixels: "number", maxDiffPixelRatio: "number" };

const SERVER: Shape = {
  ...{ command: "string", cwd: "string", env: "object", name: "string", url: "string", port: "number" },
  ...{ timeout: "number", reuseExistingServer: "boolean", ignoreHTTPSErrors: "boolean", gracefulShutdown: "object" },
  ...{ stdout: '"pipe"|"ignore"', stderr: '"pipe"|"ignore"', wait: { stdout: "regexp", stderr: "regexp" } },
};

/** Whatever uses it checks it. */
const ANY = "any";
/** A team's own options have any name. */
const USE: Shape = {
  "*": ANY,
  contextOptions: Object.fromEntries([...OPTIONS, "recordHar", "strictSelectors"].map((name) => [name, ANY])),
};

const SHARED: Shape = {
  ...{ name: "string", metadata: "object", use: USE, webServer: SERVER, workers: "number|string" },
  ...{ testDir: "string", testMatch: MATCH, testIgnore: MATCH, respectGitIgnore: "boolean" },
  ...{ grep: "regexp|list", grepInvert: "regexp|list", fullyParallel: "boolean" },
  ...{ timeout: "number", retries: "number", repeatEach: "number", outputDir: "string" },
  ...{ snapshotDir: "string", snapshotPathTemplate: "string", ignoreSnapshots: "boolean" },
  expect: {
    timeout: "number",
    toHaveScreenshot: {
      ...TOLERANCE,
      ...{ animations: "string", caret: "string", scale: "string", stylePath: "string|list", type: '"png"' },
      ...{ pathTemplate: "string", timeout: "number" },
    },
    toMatchAriaSnapshot: { pathTemplate: "string", children: '"contain"' },
    toMatchSnapshot: TOLERANCE,
    toPass: { timeout: "number", intervals: "list" },
  },
};

const CONFIG: Shape = {
  ...SHARED,
  projects: { ...SHARED, dependencies: "list", teardown: "string", default: "boolean" },
  ...{ globalSetup: "string|list", globalTeardown: "string|list", globalTimeout: "number", maxFailures: "number" },
  ...{ forbidOnly: "boolean", failOnFlakyTests: "boolean", retryStrategy: '"immediate"', tag: "string|list" },
  ...{
    reporter: "string|list",
    quiet: "boolean",
    reportSlowTests: "object",
    shard: { current: "number", total: "number" },
  },
  ...{ tsconfig: "string", build: { external: "list" }, preserveOutput: '"always"|"never"|"failures-only"' },
  updateSnapshots: '"all"|"changed"|"missing"|"none"|"default"',
  // No test file is ever rewritten, and no report has anything of git's, so each choice comes to the same.
  ...{ updateSourceMethod: "string", captureGitInfo: "object" },
};

function kindOf(value: unknown): string {
  return value instanceof RegExp ? "regexp" : Array.isArray(value) ? "list" : typeof value;
}

function* faultsIn(
  given: Fields,
  shape: Shape,
  ignored: string[],
  above = "",
): Generator<[key: string, reason: string]> {
  for (const [key, value] of Object.entries(given)) {
    // Plugins keep their own there.
    if (value === undefined || value === null || /^[@_]/.test(key)) continue;
    const [wanted, name] = [Object.hasOwn(shape, key) ? shape[key] : shape["*"], `"${above}${key}"`];
    if (wanted === ANY) continue;
    if (ignored.includes(above + key) && !wanted) Reflect.deleteProperty(given, key);
    else if (!wanted) {
      const meant = suggest(key, Object.keys(shape));
      const next = meant ? `Did you mean "${meant}"?` : `If it does nothing, pass --ignore-key ${above}${key}`;
      yield [key, `tabspec does not know the key ${name}. ${next}`];
    } else if (typeof wanted !== "string") {
      // An option may be given as a fixture.
      const parts = [value].flat().filter((part) => part !== false && typeof part !== "function");
      if (parts.some((part) => kindOf(part) !== "object")) yield [key, `${name} must be an object`];
      else for (const part of parts) yield* faultsIn(part as Fields, wanted, ignored, `${above}${key}.`);
    } else if (!wanted.split("|").some((kind) => kind === kindOf(value) || kind === `"${value}"`)) {
      yield [
        key,
        `tabspec takes only ${wanted.split("|").map((kind) => KINDS[kind] ?? kind).join(" or ")} for ${name}`,
      ];
    } else if (typeof value === "number" && !(value >= 0)) yield [key, `${name} must not be ${value}`];
  }
}

/** Where a file first has `key` as the name of a field. */
export function refusalAt(file: string, key: string, reason: string): Refusal {
  const field = new RegExp(`(?<![\\w$.])${RegExp.escape(key)}["']?\\s*[:,]`);
  const index = readFileSync(file, "utf8").split("\n").findIndex((line) =>
    field.test(line) && !/^\s*(\/?\*|\/\/)/.test(line)
  );
  return { file, line: index < 0 ? undefined : index + 1, reason };
}

/** Takes the ignored keys out of `config`. */
export function refusalsIn(config: Fields, file: string, ignoredKeys: string[]): Refusal[] {
  return [...new Map(faultsIn(config, CONFIG, ignoredKeys))].map(([key, reason]) => refusalAt(file, key, reason));
}
