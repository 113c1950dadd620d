import { relative } from "node:path";
import { UsageError } from "../base/errors.ts";
import { createBackend } from "../drivers/backends.ts";
import { say } from "../report/terminal.ts";
import { CONFIG_FILE, findPlaywrightConfig, loadConfig } from "../config/config.ts";
import { findSpecs } from "../runner/find_specs.ts";
import { resolveSettings } from "../config/settings.ts";
import { WebServers } from "../runner/web_server/mod.ts";
import { parseFlags } from "./flags.ts";
import { EXIT_FOR_STATUS, EXIT_INTERRUPTED, watchForInterrupt } from "./interrupt.ts";
import { settingFlags, toConfig } from "./setting_flags.ts";

export const COMMAND = {
  usage: "run [paths… | -] [flags]",
  summary: "Runs the specs in these files, folders or globs (default: specs/), or one script from standard input.\n" +
    "Each flag is also a camelCase key of tabspec.json.",
  example: "tabspec run specs/login.spec.ts --site public",
  flags: settingFlags("run"),
};

export async function main(args: string[]): Promise<number> {
  const { flags, positionals } = parseFlags(COMMAND, args);
  const cwd = Deno.cwd();
  let unread: string | undefined;
  const plan = async () => {
    const { root, config } = await loadConfig(cwd);
    // Before the specs are looked for, since this may be why none is found. Under --watch, only once.
    if (!unread && (unread = findPlaywrightConfig([cwd, root]))) {
      say(
        `Note: tabspec run does not read ${
          relative(cwd, unread)
        }. It takes its settings from ${CONFIG_FILE}. For a Playwright suite, use tabspec test`,
      );
    }
    const settings = resolveSettings(root, config, toConfig(flags), cwd);
    return { settings, sources: await findSpecs(positionals, settings, cwd) };
  };
  const { settings, sources } = await plan();
  const signal = watchForInterrupt();
  if (settings.list) {
    // With the setting only in the config, a list stays one id to a line, and starts no server.
    const tellsReuse = "cache" in flags || "affected" in flags;
    return await (await import("./list_specs.ts")).listSpecs(sources, settings, signal, tellsReuse);
  }
  if (settings.watch) {
    if (positionals.includes("-")) {
      throw new UsageError("Cannot watch standard input", { next: "Save the script as a spec file" });
    }
    await (await import("./watch_loop.ts")).watchLoop(plan, signal);
    return EXIT_INTERRUPTED;
  }

  await using backend = await createBackend(settings);
  // The browser starts while the rest of our code loads. A failure is heard of when the run asks again.
  if (settings.speculate && !settings.cache) backend.version().catch(() => {});
  const [{ runSpecs }, { createReporter }] = await Promise.all([
    import("../runner/run.ts"),
    import("../report/reporters.ts"),
  ]);
  const report = await createReporter(settings.reporters, settings.workspace.root);
  await using servers = new WebServers(say);
  const run = await servers.during(settings, signal, () => runSpecs(sources, { settings, backend, report, signal }));
  return EXIT_FOR_STATUS[run.status];
}
