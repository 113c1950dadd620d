/** Makes the reporters that a config names. */
import { messageOf, UsageError } from "../../base/errors.ts";
import { githubReporter } from "./github.ts";
import { jsonReporter } from "./json.ts";
import { junitReporter } from "./junit.ts";
import { type Hooks, Options, type Reporter, type Surroundings } from "./reporter.ts";
import { dotReporter, lineReporter, listingReporter, listReporter } from "./terminal.ts";

export type Load = (specifier: string) => Promise<{ default?: unknown }>;

export interface Chosen {
  name: string;
  reporter: Reporter;
  /** A reporter without `version()` gets the config with `onBegin`, and nothing before that. It waits here. */
  heldBack?: [keyof Hooks, unknown[]][];
}

const SILENT: Reporter = { printsToStdio: () => false };

const BUILT_IN = new Map<string, (options: Options, around: Surroundings) => Reporter>([
  ["list", listReporter],
  ["line", lineReporter],
  ["dot", dotReporter],
  ["github", githubReporter],
  ["json", jsonReporter],
  ["junit", junitReporter],
  ["null", () => SILENT],
]);
const MADE_FROM_THE_RECORD = ["html", "blob"];
const ONLY_IN_PLAYWRIGHT = ["failures", "perfetto", "coverage"];

function builtIn(name: string, given: Record<string, unknown>, around: Surroundings): Chosen {
  const options = new Options(name, given, around);
  const reporter = BUILT_IN.get(name)!(options, around);
  options.refuseUnread();
  return { name, reporter };
}

async function loaded(name: string, given: object, around: Surroundings, load: Load): Promise<Chosen> {
  try {
    const { default: exported } = await load(name);
    // CommonJS that was compiled from a module has a `default` of its own.
    const Class = typeof exported === "function" ? exported : (exported as { default?: unknown } | undefined)?.default;
    if (typeof Class !== "function") throw new Error("its default export is not a class");
    const options = { configDir: around.configDir, _mode: around.isListing ? "list" : "test", ...given };
    const reporter: Reporter & { version?: unknown } = Reflect.construct(Class, [options]);
    const isV2 = typeof reporter.version === "function" && reporter.version() === "v2";
    return { name, reporter, heldBack: isV2 ? undefined : [] };
  } catch (cause) {
    throw new UsageError(`Cannot start the reporter "${name}": ${messageOf(cause)}`, {
      next: `Name a file or package whose default export is a reporter class, or one of ${builtInNames()}`,
      cause,
    });
  }
}

function builtInNames(): string {
  return [...BUILT_IN.keys(), ...MADE_FROM_THE_RECORD].join(", ");
}

export async function chooseReporters(around: Surroundings, load: Load): Promise<Chosen[]> {
  let chosen: Chosen[] = [];
  for (const [name, options] of around.config.reporter) {
    const given = { ...options as object };
    if (ONLY_IN_PLAYWRIGHT.includes(name)) {
      throw new UsageError(`Cannot use the reporter "${name}": it is not supported`, {
        next: `Use one of ${builtInNames()}`,
      });
    }
    if (MADE_FROM_THE_RECORD.includes(name)) chosen.push({ name, reporter: SILENT });
    else chosen.push(BUILT_IN.has(name) ? builtIn(name, given, around) : await loaded(name, given, around, load));
  }
  const isSilent = chosen.length > 0 && chosen.every(({ reporter }) => reporter.printsToStdio?.() === false);
  if (!around.isListing) return isSilent ? [builtIn(around.env.CI ? "dot" : "line", {}, around), ...chosen] : chosen;

  const wantsListing = isSilent || chosen.some(({ name }) => ["list", "line", "dot"].includes(name));
  chosen = chosen.filter(({ name }) => !["list", "line", "dot", "github"].includes(name));
  return wantsListing ? [{ name: "list", reporter: listingReporter(around) }, ...chosen] : chosen;
}
