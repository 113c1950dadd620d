/**
 * The library for programs that embed tabspec: `import … from "tabspec/runner"`, under Deno.
 * See docs/reference/library.md.
 *
 * @module
 */
import { ATTACHING_DRIVER, createBackend } from "../drivers/backends.ts";
import type { RunRecord } from "../evidence/record.ts";
import { type ConfigInput, loadConfig } from "../config/config.ts";
import type { RunEvent } from "./events.ts";
import { findSpecs } from "./find_specs.ts";
import { checkFolder, checkOptions, checkOverrides, type CommandKey, type SpecKey } from "./library_options.ts";
import { type RunOptions, runSpecs } from "./run.ts";
import { AgentTab } from "./session/agent_tab.ts";
import { Workbench } from "./session/workbench.ts";
import { resolveSettings } from "../config/settings.ts";
import { WebServers } from "./web_server/mod.ts";

export { EnvironmentError, TabspecError, UsageError } from "../base/errors.ts";
export {
  type ApprovalRequest,
  type GatedCall,
  type GateOptions,
  Gates,
  type LifecycleHandlers,
  type Policy,
} from "../evidence/gates.ts";
export type { Display, RunRecord, SpecRecord } from "../evidence/record.ts";
export {
  type Candidate,
  type Consumed,
  type Effect,
  type Evidence,
  type Refusal,
  SpeculationHost,
  type SpeculationHostOptions,
  type SpeculationSettings,
} from "../evidence/speculation/host.ts";
export type { Tool, Tools } from "../calls/core/tools.ts";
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
  config?: Omit<ConfigInput, CommandKey>;
  onEvent?(event: RunEvent): void;
  signal?: AbortSignal;
}

/** Runs specs as `tabspec run` does, and prints nothing. @throws {UsageError} @throws {EnvironmentError} */
export async function run(options: LibraryRunOptions = {}): Promise<{ record: RunRecord; folder: string }> {
  checkOptions("run", options);
  const {
    paths = [],
    config: given = {},
    onEvent = () => {},
    signal = new AbortController().signal,
    gates,
    speculation,
    tools,
  } = options;
  const cwd = checkFolder(options.cwd ?? Deno.cwd());
  const overrides = checkOverrides("run", given);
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

export interface OpenTabOptions extends Pick<LibraryRunOptions, "cwd" | "gates" | "speculation"> {
  config?: Omit<ConfigInput, CommandKey | SpecKey>;
  /** The UUID of a cmux surface to attach to. It is left open. */
  surface?: string;
  /** Gives up on opening. */
  signal?: AbortSignal;
}

/** Opens a tab for {@link runScript}. @throws {UsageError} @throws {EnvironmentError} */
export async function openTab(options: OpenTabOptions = {}): Promise<AgentTab> {
  checkOptions("openTab", options);
  const { config = {}, gates, speculation, surface, signal } = options;
  const cwd = checkFolder(options.cwd ?? Deno.cwd());
  const flags = { ...surface !== undefined && { driver: ATTACHING_DRIVER }, ...checkOverrides("openTab", config) };
  await using owned = new AsyncDisposableStack();
  const workbench = owned.use(await Workbench.open({ cwd, flags, gates, speculation }));
  const session = await workbench.openTab({ surface, signal, out: workbench.settings.out });
  owned.move();
  return new AgentTab(workbench, session);
}
