import { join } from "node:path";
import { makeScratchFolder } from "../base/cleanup.ts";
import { UsageError } from "../base/errors.ts";
import { plural } from "../base/text.ts";
import { DIALECT_NAMES } from "../cmux_host/dialect.ts";
import { createBackend } from "../drivers/backends.ts";
import { NoCmuxError } from "../drivers/cmux/socket/mod.ts";
import { Canonicalizer } from "../evidence/canonical.ts";
import { claimRunFolder } from "../evidence/folder_lock.ts";
import { noteLatestRun } from "../evidence/latest_run.ts";
import type { RunRecord } from "../evidence/record.ts";
import { blobReader } from "../evidence/run_folder.ts";
import { firstStepDifference } from "../evidence/step_difference.ts";
import { describeStepDifference } from "../report/difference_text.ts";
import { shortPath } from "../report/list.ts";
import { indent, inertLine, outputTo, painterFor, say } from "../report/terminal.ts";
import { loadConfig } from "../config/config.ts";
import { findSpecs } from "../runner/find_specs.ts";
import { runSpecs } from "../runner/run.ts";
import { flagsFor, resolveSettings, type Settings } from "../config/settings.ts";
import { WebServers } from "../runner/web_server/mod.ts";
import { describeLimit } from "../tab/capabilities.ts";
import type { Backend } from "../tab/driver.ts";
import { type FlagValues, parseFlags } from "./flags.ts";
import { EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

export const COMMAND = {
  usage: "parity [paths…] [flags]",
  summary: "Runs specs on both drivers, and shows the first step at which they differ.\n" +
    "With no cmux running, it starts a host in its place. The two run folders go under --out.",
  example: "tabspec parity specs/login.spec.ts --engine webkit",
  flags: {
    ...settingFlags("parity"),
    engine: { value: "<name>", help: "Start a host with this engine: chromium (default) or webkit" },
    dialect: { value: "<name>", help: "Start a host with this dialect, as in cmux-host. The default is latest" },
  },
} as const;

const DRIVERS: [string, string] = ["headless", "cmux"];

function choose<Choice extends string>(flag: string, given: string | undefined, choices: Choice[]): Choice {
  if (given === undefined || choices.includes(given as Choice)) return given as Choice ?? choices[0]!;
  throw new UsageError(`Invalid value ${JSON.stringify(given)} for --${flag}`, {
    next: `Choose ${choices.join(" or ")}`,
  });
}

/** The user's cmux if there is one and no host was asked for, else a host of our own. */
async function reachCmux(
  settings: Settings,
  flags: FlagValues<typeof COMMAND.flags>,
  owned: AsyncDisposableStack,
): Promise<Backend> {
  const engine = choose("engine", flags.engine, ["chromium", "webkit"]);
  const dialect = choose("dialect", flags.dialect, DIALECT_NAMES);
  const wantsHost = flags.engine !== undefined || flags.dialect !== undefined;
  if (wantsHost && "cmux-socket" in flags) {
    throw new UsageError("Cannot use --engine or --dialect with --cmux-socket: they start a host");
  }
  if (!wantsHost) {
    const backend = owned.use(await createBackend(settings));
    const isNamed = settings.cmuxSocket || Deno.env.get("CMUX_SOCKET_PATH") || Deno.env.get("CMUX_SOCKET");
    if (
      await backend.version().catch((error) => error instanceof NoCmuxError && !isNamed ? false : Promise.reject(error))
    ) return backend;
  }
  say(
    `${
      wantsHost ? "Starting" : "No cmux is running, so starting"
    } a cmux host (${engine}, ${dialect}). A host is not the cmux app.`,
  );
  const socket = join(makeScratchFolder("host"), "s");
  const { startHost } = await import("../cmux_host/mod.ts");
  const forChromium = engine === "chromium" && { browser: settings.browser, browserSandbox: settings.browserSandbox };
  owned.use(await startHost({ socket, engine, dialect, ...forChromium }));
  const onHost: Settings = { ...settings, cmuxSocket: socket };
  return owned.use(await createBackend(onHost));
}

async function report(runs: RunRecord[], out: string): Promise<number> {
  const output = outputTo(Deno.stdout);
  const paint = painterFor(output);
  const counts = { same: 0, different: 0, failing: 0 };
  for (const [i, { id, status, error }] of runs[0]!.specs.entries()) {
    const [left, right] = runs.map(({ specs }, side) =>
      new Canonicalizer(specs[i]!, blobReader(join(out, DRIVERS[side]!)))
    );
    const difference = await firstStepDifference(left!, right!);
    const verdict = difference ? "different" : status === "passed" ? "same" : "failing";
    counts[verdict]++;
    const remark = { same: "same", different: "differs", failing: "fails alike on both" }[verdict];
    output.write(
      `  ${verdict === "same" ? paint("green", "✓") : paint("red", "✗")} ${inertLine(id)} ${
        paint("dim", `(${remark})`)
      }\n`,
    );
    if (difference) output.write(`${indent(describeStepDifference(difference, DRIVERS, paint), 6)}\n`);
    else if (error) output.write(`      ${inertLine(error.message.split("\n")[0]!)}\n`);
  }
  if (runs[1]!.specs.some(({ isolated }) => isolated === false)) {
    output.write(`\nNote: The specs were not isolated. This ${describeLimit("isolation")}\n`);
  }
  const failing = counts.failing ? `, ${counts.failing} failing on both` : "";
  output.write(
    `\n${counts.same} the same, ${counts.different} different${failing}\n${
      paint("dim", `Run folders: ${inertLine(shortPath(out))}`)
    }\n`,
  );
  return counts.different || counts.failing ? 1 : 0;
}

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  const cwd = Deno.cwd();
  const { root, config } = await loadConfig(cwd);
  const asked = toConfig(flags);
  const headless = resolveSettings(root, config, flagsFor("headless", asked), cwd);
  const cmux = {
    ...resolveSettings(root, config, flagsFor("cmux", asked), cwd),
    // For a host that we may start.
    browser: headless.browser,
    browserSandbox: headless.browserSandbox,
  };
  // Each is read once, so that both drivers get the same bytes, from standard input too.
  const sources = (await findSpecs(positionals, headless, cwd)).map(({ id, load }) => {
    let loaded: ReturnType<typeof load> | undefined;
    return { id, load: (...given: Parameters<typeof load>) => loaded ??= load(...given) };
  });
  const signal = watchForInterrupt();

  await using owned = new AsyncDisposableStack();
  const backends = [owned.use(await createBackend(headless)), await reachCmux(cmux, flags, owned)];
  const servers = owned.use(new WebServers(say));
  if (!headless.isOutDefault) owned.use(await claimRunFolder(headless.out));
  const runs: RunRecord[] = [];
  for (const [i, settings] of [headless, cmux].entries()) {
    say(`Running ${plural(sources.length, "spec")} on ${settings.driver}`);
    const out = join(headless.out, settings.driver);
    const run = () => runSpecs(sources, { settings: { ...settings, out }, backend: backends[i]!, report() {}, signal });
    runs.push(await servers.during(settings, signal, run));
    if (signal.aborted) return EXIT_INTERRUPTED;
  }
  await noteLatestRun(headless.workspace.root, headless.out);
  return await report(runs, headless.out);
}
