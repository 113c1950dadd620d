/** What a program that stays running keeps warm: the config, the browser and the user's web servers. */
import { TabspecError, UsageError } from "../../base/errors.ts";
import { MiB } from "../../base/limits.ts";
import { ATTACHING_DRIVER, createBackend, driverNamed } from "../../drivers/backends.ts";
import { Gates } from "../../evidence/gates.ts";
import type { RunRecord } from "../../evidence/record.ts";
import { newRunFolder, pruneRuns } from "../../evidence/runs_store.ts";
import type { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import { startEarlyReads } from "../../spec/life.ts";
import type { Backend } from "../../tab/driver.ts";
import { type Config, loadConfig } from "../../config/config.ts";
import { findSpecs } from "../find_specs.ts";
import { liveSpeculation, type RunOptions, runSpecs } from "../run.ts";
import { resolveSettings, type Settings } from "../../config/settings.ts";
import { WebServers } from "../web_server/mod.ts";
import { NumberedFolders } from "./numbered_folders.ts";
import { TabSession } from "./tab_session.ts";

export interface WorkbenchOptions extends Pick<RunOptions, "gates" | "speculation"> {
  cwd: string;
  /** They win over `tabspec.json`. */
  flags: Config;
}

export interface SpecsRequest extends Partial<Pick<RunOptions, "report" | "signal" | "tools" | "onStart">> {
  /** Relative to the workspace. By default, the config's. */
  paths?: string[];
  /** For this run alone. */
  overrides?: Partial<Pick<Settings, "params" | "grep" | "timeout" | "retries" | "cache">>;
}

interface Draft extends Pick<RunOptions, "signal" | "onRefUse"> {
  id: string;
  code: string;
  /** For this run alone, beside the declared ones. They never enter the environment. */
  secrets: ReadonlyMap<string, string>;
  params: Record<string, string>;
}

export class Workbench implements AsyncDisposable {
  readonly gates: Gates;
  readonly #servers = new WebServers();
  readonly #sessions = new Set<TabSession>();
  readonly #folders: NumberedFolders;
  #disposal: Promise<void> | undefined;

  private constructor(readonly settings: Settings, readonly backend: Backend, readonly options: WorkbenchOptions) {
    this.gates = options.gates ?? new Gates();
    this.#folders = new NumberedFolders(settings.out);
  }

  /** The browser starts when it is first needed. @throws {UsageError} */
  static async open(options: WorkbenchOptions): Promise<Workbench> {
    const { root, config } = await loadConfig(options.cwd);
    const settings = resolveSettings(root, config, options.flags, options.cwd);
    return new Workbench(settings, await createBackend(settings), options);
  }

  /** Each run and each tab has a run folder of its own. */
  #settingsForNext(out?: string): Settings {
    const { isOutDefault, workspace } = this.settings;
    return { ...this.settings, out: out ?? (isOutDefault ? newRunFolder(workspace.root) : this.#folders.next()) };
  }

  /** For a script that is still being written. Hand the result to the tab's `run`, or close it. */
  startEarlyReads(): EarlyReads {
    const { settings, gates } = this;
    return startEarlyReads({ settings, gates, speculation: liveSpeculation(settings, this.options.speculation) });
  }

  /** @param out Its run folder. @throws {EnvironmentError} @throws {UsageError} */
  async openTab(
    { surface, signal = new AbortController().signal, out }: { surface?: string; signal?: AbortSignal; out?: string } =
      {},
  ): Promise<TabSession> {
    const { backend, gates } = this;
    if (surface !== undefined && !driverNamed(this.settings.driver).capabilities.canAttach) {
      throw new UsageError(`Cannot attach to a surface with the ${backend.name} driver`, {
        next: `Set "driver" to "${ATTACHING_DRIVER}"`,
      });
    }
    // A page that is there already has not had these from its start, and would keep them afterwards.
    const lasting = (["seed", "clock", "replay"] as const).find((key) => this.settings[key] !== undefined);
    if (surface !== undefined && lasting) {
      throw new UsageError(`Cannot use "${lasting}" on a surface that is attached to: it needs a tab of its own`, {
        next: "Leave it out, or open a new tab",
      });
    }
    // Recordings are of specs.
    const settings = { ...this.#settingsForNext(out), record: undefined };
    const speculation = liveSpeculation(settings, this.options.speculation);
    await this.#servers.ensure(settings, signal);
    const session = await TabSession.open({ settings, backend, gates, speculation, surface, signal });
    this.#sessions.add(session);
    if (!this.#disposal) return session;
    await this.closeTab(session);
    throw new TabspecError("Cannot open a tab: tabspec is shutting down");
  }

  async closeTab(session: TabSession): Promise<void> {
    await session.close().finally(() => this.#sessions.delete(session));
    const { isOutDefault, workspace, keepRuns, runsLimit } = this.settings;
    if (isOutDefault) await pruneRuns(workspace.root, { count: keepRuns, bytes: runsLimit * MiB });
  }

  /** @throws {EnvironmentError} @throws {UsageError} */
  async runSpecs(
    { paths = [], overrides = {}, report = () => {}, signal = new AbortController().signal, tools, onStart }:
      SpecsRequest,
  ): Promise<{ record: RunRecord; folder: string }> {
    const { backend, gates, options: { speculation } } = this;
    if (paths.includes("-")) {
      throw new UsageError("Cannot read a spec from standard input here", { next: "Name a file" });
    }
    const settings = {
      ...this.#settingsForNext(),
      ...overrides,
      params: { ...this.settings.params, ...overrides.params },
    };
    const sources = await findSpecs(paths, settings, settings.workspace.root);
    const run = () => runSpecs(sources, { settings, backend, gates, speculation, report, signal, tools, onStart });
    return { record: await this.#servers.during(settings, signal, run), folder: settings.out };
  }

  /** Runs `code` once, from a clean start, as if it were the spec file `id`. */
  async tryDraft(
    { id, code, signal, onRefUse, secrets, params }: Draft,
  ): Promise<{ record: RunRecord; folder: string }> {
    const { backend, gates, options: { speculation } } = this;
    const unfiltered = { grep: undefined, grepInvert: undefined, shard: undefined, record: undefined };
    const settings = {
      ...this.#settingsForNext(),
      ...unfiltered,
      retries: 0,
      repeatEach: 1,
      cache: false,
      lastFailed: false,
      params: { ...this.settings.params, ...params },
      lentSecrets: () => secrets,
    };
    const source = { id, load: () => Promise.resolve(new TextEncoder().encode(code)) };
    const options = { settings, backend, gates, speculation, signal, onRefUse, report() {} };
    const record = await this.#servers.during(settings, signal, () => runSpecs([source], options));
    return { record, folder: settings.out };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#disposal ??= this.#dispose();
  }

  async #dispose(): Promise<void> {
    using _folders = this.#folders;
    await using _backend = this.backend;
    await using _servers = this.#servers;
    await Promise.all([...this.#sessions].map((session) => this.closeTab(session)));
  }
}
