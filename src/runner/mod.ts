/**
 * The library for programs that embed tabspec: `import … from "tabspec/runner"`, under Deno. See docs/library.md.
 *
 * @module
 */
import { createBackend } from "../drivers/backends.ts";
import type { RunRecord } from "../evidence/record.ts";
import { checkConfig, type Config, type ConfigInput, loadConfig } from "./config.ts";
import type { RunEvent } from "./events.ts";
import { findSpecs } from "./find_specs.ts";
import { type RunOptions, runSpecs } from "./run.ts";
import { resolveSettings } from "./settings.ts";
import { UsageError } from "../base/errors.ts";
import { WebServers } from "./web_server/mod.ts";
import { AgentTab } from "./session/agent_tab.ts";
import { Workbench } from "./session/workbench.ts";

export { EnvironmentError, TabspecError, UsageError } from "../base/errors.ts";
export { type ApprovalRequest, type GatedCall, Gates, type LifecycleHandlers, type Policy } from "../evidence/gates.ts";
export type { RunRecord, SpecRecord } from "../evidence/record.ts";
export {
  type Candidate,
  type Consumed,
  type Effect,
  type Evidence,
  SpeculationHost,
  type SpeculationSettings,
} from "../evidence/speculation/host.ts";
export type { Tool, Tools } from "../calls/tool_calls.ts";
export type { RunEvent } from "./events.ts";
export { type AgentTab, runScript, type RunScriptOptions } from "./session/agent_tab.ts";
export { ScriptAbortError, ScriptError, ScriptTimeoutError } from "./session/errors.ts";
export type { Screenshot, ScriptResult } from "./session/result.ts";

export interface LibraryRunOptions extends Pick<RunOptions, "gates" | "speculation" | "tools"> {
  /** Files, folders or globs. By default, the config's. */
  paths?: string[];
  /** Where the workspace is looked for. By default, the current folder. */
  cwd?: string;
  /** Keys of `tabspec.json`. They win over the file, as flags do. */
  config?: Omit<ConfigInput, "reporters" | "watch">;
  onEvent?(event: RunEvent): void;
  signal?: AbortSignal;
}

function checkOverrides(given: unknown): Config {
  const overrides = checkConfig(given, (key) => `"${key}" in config`);
  if (overrides.reporters || overrides.watch) {
    throw new UsageError('Cannot use "reporters" or "watch" in the library', { next: "Use onEvent" });
  }
  return overrides;
}

/** Runs specs as `tabspec run` does, and prints nothing. @throws {UsageError} @throws {EnvironmentError} */
export async function run(options: LibraryRunOptions = {}): Promise<{ record: RunRecord; folder: string }> {
  const {
    paths = [],
    cwd = Deno.cwd(),
    config: given = {},
    onEvent = () => {},
    signal = new AbortController().signal,
    gates,
    speculation,
    tools,
  } = options;
  const overrides = checkOverrides(given);
  const { root, config } = await loadConfig(cwd);
  const settings = resolveSettings(root, config, overrides, cwd);
  const sources = await findSpecs(paths, settings, cwd);
  await using backend = await createBackend(settings);
  await using servers = new WebServers();
  const record = await servers.during(
    settings,
    signal,
    () => runSpecs(sources, { settings, backend, report: onEvent, signal, gates, speculation, tools }),
  );
  return { record, folder: settings.out };
}

export interface OpenTabOptions extends Pick<LibraryRunOptions, "cwd" | "config" | "gates" | "speculation" | "signal"> {
  /** The UUID of a cmux surface to attach to. It is left open. */
  surface?: string;
}

/** Opens a tab for {@link runScript}. @throws {UsageError} @throws {EnvironmentError} */
export async function openTab(options: OpenTabOptions = {}): Promise<AgentTab> {
  const { cwd = Deno.cwd(), config = {}, gates, speculation, surface, signal, ...others } = options;
  const [foreign] = Object.keys(others);
  if (foreign) {
    throw new UsageError(`Cannot call openTab: there is no option "${foreign}"`, {
      next: 'Settings go under "config"',
    });
  }
  const flags = { ...surface !== undefined && { driver: "cmux" as const }, ...checkOverrides(config) };
  await using owned = new AsyncDisposableStack();
  const workbench = owned.use(await Workbench.open({ cwd, flags, gates, speculation }));
  const session = await workbench.openTab({ surface, signal, out: workbench.settings.out });
  owned.move();
  return new AgentTab(workbench, session);
}
