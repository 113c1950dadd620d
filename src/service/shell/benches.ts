/** A workbench for each setup that is in use. They share the user's web servers and this process's environment. */
import { isDeepStrictEqual } from "node:util";
import { messageOf, UsageError } from "../../base/errors.ts";
import { resolveSettings, type Settings } from "../../config/settings.ts";
import { say } from "../../report/terminal.ts";
import { Workbench } from "../../runner/session/workbench.ts";
import { WebServers } from "../../runner/web_server/mod.ts";
import type { Environment, Setup } from "./setup.ts";

interface Bench {
  setup: Setup;
  settings: Settings;
  opening: Promise<Workbench>;
  workbench?: Workbench;
  /** Calls that are using it. */
  holds: number;
}

/** They say how one command was started. */
const NOT_ADOPTED = ["TABSPEC_LAUNCHER_PID", "DENO_NO_UPDATE_CHECK"];

export class Benches implements AsyncDisposable {
  readonly #benches = new Set<Bench>();
  readonly #setups = new WeakMap<Workbench, Setup>();
  /** By the servers' config. They keep the settings that started them, since others would restart them. */
  readonly #servers = new Map<string, { servers: WebServers; settings: Settings }>();
  #releasing: Promise<unknown> = Promise.resolve();

  constructor(readonly root: string) {}

  setupOf(workbench: Workbench): Setup {
    return this.#setups.get(workbench)!;
  }

  /** Makes the caller's environment ours, but for the variables that other tabs rely on. */
  #adopt(setup: Setup, env: Environment): void {
    const reliedOn = new Map([...this.#benches].flatMap((bench) => [...bench.setup.variables]));
    for (const [name, value] of setup.variables) {
      if (!reliedOn.has(name) || reliedOn.get(name) === value) continue;
      const cause = value === undefined ? "it is not set" : "an open tab has another value for it";
      throw new UsageError(`Cannot use the environment variable ${name}: ${cause}`, {
        next: "Give it the value that the open tabs have, use another name, or run tabspec tabs close --all",
      });
    }
    const wanted = new Map([...Object.entries(env), ...reliedOn, ...setup.variables]);
    for (const name of new Set([...Object.keys(Deno.env.toObject()), ...wanted.keys()])) {
      if (NOT_ADOPTED.includes(name)) continue;
      const value = wanted.get(name);
      if (value === undefined) Deno.env.delete(name);
      else if (value !== Deno.env.get(name)) Deno.env.set(name, value);
    }
  }

  #add(setup: Setup): Bench {
    const settings = resolveSettings(this.root, setup.config, setup.flags, this.root);
    const flags = { ...setup.flags, webServer: [], ...settings.baseUrl && { baseUrl: settings.baseUrl } };
    const opening = Workbench.open({ cwd: this.root, flags }).then((workbench) => {
      this.#setups.set(workbench, setup);
      return bench.workbench = workbench;
    });
    const bench: Bench = { setup, settings, opening, holds: 0 };
    this.#benches.add(bench);
    return bench;
  }

  async #ensureServers(settings: Settings, signal: AbortSignal): Promise<void> {
    // Those that are stopping still have their ports.
    await this.#releasing;
    const key = JSON.stringify(settings.webServer);
    if (!this.#servers.has(key)) this.#servers.set(key, { servers: new WebServers(), settings });
    const shared = this.#servers.get(key)!;
    await shared.servers.ensure(shared.settings, signal);
    signal.throwIfAborted();
  }

  /** Calls `use` with a workbench for `setup`, whose servers are up. @throws {EnvironmentError} @throws {UsageError} */
  async lend<Result>(
    setup: Setup,
    { env, signal }: { env: Environment; signal: AbortSignal },
    use: (workbench: Workbench) => Promise<Result>,
  ): Promise<Result> {
    this.#adopt(setup, env);
    const bench = [...this.#benches].find((each) => isDeepStrictEqual(each.setup, setup)) ?? this.#add(setup);
    bench.holds++;
    try {
      const workbench = await bench.opening;
      await this.#ensureServers(bench.settings, signal);
      return await use(workbench);
    } finally {
      bench.holds--;
    }
  }

  #release(benches: Bench[]): Promise<unknown> {
    if (!benches.length) return this.#releasing;
    for (const bench of benches) this.#benches.delete(bench);
    const needed = [...this.#benches].map(({ settings }) => JSON.stringify(settings.webServer));
    const unneeded = [...this.#servers].filter(([key]) => !needed.includes(key));
    for (const [key] of unneeded) this.#servers.delete(key);
    const dispose = async () => {
      await using owned = new AsyncDisposableStack();
      for (const [, { servers }] of unneeded) owned.use(servers);
      for (const { opening } of benches) owned.use(await opening.catch(() => undefined));
    };
    return this.#releasing = this.#releasing.then(dispose).catch((error) => say(messageOf(error)));
  }

  /** Ends the browsers and servers that neither a call nor one of `inUse` needs. */
  releaseOthers(inUse: Workbench[]): Promise<unknown> {
    return this.#release([...this.#benches].filter(({ holds, workbench }) => !holds && !inUse.includes(workbench!)));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#release([...this.#benches]);
  }
}
