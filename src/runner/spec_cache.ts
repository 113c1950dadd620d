/** A run's use of the result cache. */
import { join } from "node:path";
import { identify } from "../base/digest.ts";
import { messageOf } from "../base/errors.ts";
import { MiB } from "../base/limits.ts";
import { memoize } from "../base/memoize.ts";
import { realPath } from "../base/workspace.ts";
import { checkWritable, writeFile } from "../calls/core/files.ts";
import { LiveServers } from "../evidence/cache/live_servers.ts";
import { type CacheQuery, NO_RESULT, ResultCache } from "../evidence/cache/result_cache.ts";
import { ServerInputs } from "../evidence/cache/server_inputs.ts";
import type { Entry } from "../evidence/cache/store.ts";
import { digestOfJson } from "../evidence/digests.ts";
import type { Gates } from "../evidence/gates.ts";
import type { SpecRecord } from "../evidence/record.ts";
import { readSecrets } from "../evidence/redaction/secrets.ts";
import type { Affected } from "../evidence/affected/mod.ts";
import { toReply } from "../network/forward.ts";
import { servedPathOf, siteSource } from "../network/site_files.ts";
import { groupBy, isSkipped, type Job } from "./plan/job.ts";
import { fileNameFor, type Recordings } from "../network/har/recordings.ts";
import type { Bundle } from "../bundle/mod.ts";
import type { Backend } from "../tab/driver.ts";
import { settingsForReuse } from "../config/deciding_settings.ts";
import type { Settings } from "../config/settings.ts";
import { contextOf } from "../config/context.ts";
import { applicationUrls, askerFor } from "../config/live_asker.ts";
import { type Group, JobReuse } from "./job_reuse.ts";

const ZONE_FILE = "/etc/localtime";
const SEEN_VARIABLES = /^(TZ|LANG|LANGUAGE|LC_\w+|FONTCONFIG_\w+)$/;

/** What a page or a script can tell of the machine that it runs on. */
async function describeMachine(): Promise<unknown> {
  const variables = Object.entries(Deno.env.toObject()).filter(([name]) => SEEN_VARIABLES.test(name));
  // It may be a link to a zone, or a copy of one.
  const zone = await Deno.readFile(ZONE_FILE).then((bytes) => identify(bytes).digest, () => "");
  const machine = [Deno.build.target, Deno.version.deno, navigator.hardwareConcurrency, realPath(ZONE_FILE), zone];
  return [machine, Object.fromEntries(variables)];
}

type Code = CacheQuery["bundle"];
type QueryMaker = (id: string, browser: string, previous: SpecRecord | undefined) => Promise<CacheQuery>;

function vetoed(ids: string[], veto: string): Group {
  return {
    ids,
    find: () => Promise.resolve(() => veto),
    restore: () => Promise.reject(new Error(veto)),
    keep: () => Promise.resolve(veto),
  };
}

async function liveServersOf(settings: Settings, signal: AbortSignal): Promise<LiveServers> {
  const { serverInputs, workspace } = settings;
  const inputs = serverInputs && await ServerInputs.open(workspace.root, serverInputs);
  return new LiveServers(askerFor(settings, signal), inputs, applicationUrls(settings));
}

/** Its parsers are loaded only once something has changed. */
function lazyAffected({ site }: Settings): Pick<Affected, "why"> {
  const served = site && {
    pathOf: (url: string) => servedPathOf(site, url),
    serve: async (url: string) =>
      toReply(await siteSource(site, () => {})({ method: "GET", url, type: "other", headers: {} })),
  };
  let affected: Promise<Affected> | undefined;
  const load = async () => new (await import("../evidence/affected/mod.ts")).Affected(served);
  return { why: async (...given) => await (await (affected ??= load())).why(...given) };
}

export interface CacheRequest {
  settings: Settings;
  backend: Backend;
  gates: Gates;
  recordings: Recordings | undefined;
  signal: AbortSignal;
  /** For code that can read the environment: those of its variables that this spec has been seen to read. */
  variablesOf?(id: string): Map<string, string>;
}

export class SpecCache {
  readonly #cache: ResultCache;
  #version: Promise<string> | undefined;
  #machine: Promise<unknown> | undefined;
  #secretsKey: Promise<string | undefined> | undefined;
  readonly #whyShared = memoize(async (bundle: Bundle) =>
    this.settings.suite
      ? "they may share variables"
      : (await import("../bundle/shared_state/mod.ts")).whyTestsShareState(bundle)
  );
  /** Any of them may be a secret. */
  readonly #variablesKey = memoize((entries: string) => this.#cache.secretsKey(new Map(JSON.parse(entries))));

  private constructor(
    readonly settings: Settings,
    readonly backend: Backend,
    readonly gates: Gates,
    readonly servers: LiveServers,
    /** A file that joins these may answer a spec that has no recording of its own. */
    readonly recordings: string[],
    readonly variablesOf: CacheRequest["variablesOf"],
  ) {
    const { workspace, cacheLimit, approvals } = settings;
    const affected = settings.affected ? lazyAffected(settings) : undefined;
    this.#cache = new ResultCache(workspace, cacheLimit * MiB, approvals, servers, affected);
  }

  /** @throws {UsageError} If `serverInputs` has a glob that matches nothing. */
  static async open({ settings, backend, gates, recordings, signal, variablesOf }: CacheRequest): Promise<SpecCache> {
    return new SpecCache(
      settings,
      backend,
      gates,
      await liveServersOf(settings, signal),
      recordings?.paths ?? [],
      variablesOf,
    );
  }

  get browserVersion(): Promise<string> {
    const { backend } = this;
    return this.#version ??= this.#cache.browserVersion(() => backend.fingerprint?.(), () => backend.version());
  }

  /** Why no spec of this run can be reused, if none can. */
  #veto(): string | undefined {
    const granted = Object.entries(this.settings.permissions).filter(([, items]) => items?.length).map(([kind]) =>
      kind
    );
    if (granted.length) return `it has extra permissions (${granted.join(", ")})`;
    if ((this.settings.repeatEach ?? 1) > 1) return "--repeat-each asks for it to run";
    if (!this.gates.isEmpty) return "the embedding program's handlers may change its calls";
  }

  async lookUp(job: Job, bundle: Code): Promise<JobReuse> {
    const runnable = job.filter((spec) => !isSkipped(spec));
    const units = groupBy(runnable, ({ test }) => test?.unit).map((unit) => unit.map(({ id }) => id));
    const veto = this.#veto();
    // A browser that does not start is no reason for a miss, but the end of the run.
    if (!veto) await this.browserVersion;
    const shared = units.length > 1 ? await this.#whyShared(job[0]!.loaded!.bundle) : undefined;
    const groups = (shared ? [units.flat()] : units).map((ids) =>
      veto ? vetoed(ids, veto) : this.#group(ids, bundle, shared ?? "they are a serial group", job)
    );
    return await JobReuse.open(groups, () => this.servers.asker.forget());
  }

  /** Specs that share state are reused all together or not at all, and each one's key holds the digests of the one before. */
  #group(ids: string[], bundle: Code, bond: string, job: Job): Group {
    const { backend, settings } = this;
    const queries = this.#queriesFor(ids, bundle, job);
    const write = (path: string, bytes: Uint8Array) => writeFile(checkWritable(settings.workspace, path), bytes);
    let previous: SpecRecord | undefined;
    let isBroken = false;
    return {
      ids,
      find: async () => {
        const stored: Entry[] = [];
        for (const id of ids) {
          const query = await (await queries)(id, await this.browserVersion, stored.at(-1));
          const found = await this.#cache.find(query).catch(messageOf);
          if (typeof found === "string") {
            const isAllNew = !stored.length && found === NO_RESULT;
            return (asked) => asked === id || isAllNew ? found : `it goes together with ${id}, since ${bond}`;
          }
          stored.push(found);
        }
        return stored;
      },
      restore: (entry, folder) => this.#cache.restore(entry, folder, write),
      keep: async (spec, folder, coverage) => {
        const refusal = spec.flaky
          ? "it passed only on a retry"
          : isBroken && !spec.error
          ? "an earlier test of its file failed"
          : undefined;
        isBroken ||= !!(spec.error || spec.attempts || spec.status === "interrupted");
        const query = await (await queries)(spec.id, isBroken ? "" : await backend.version(), previous);
        previous = spec;
        return isBroken ? refusal : await this.#cache.keep(query, spec, folder, coverage);
      },
    };
  }

  async #queriesFor(ids: string[], bundle: Code, job: Job): Promise<QueryMaker> {
    const { settings, backend: { name: driver } } = this;
    const { workspace, replay, params } = settings;
    const secrets = await (this.#secretsKey ??= this.#cache.secretsKey(readSecrets(settings.secrets)));
    const shared = {
      driver,
      way: await this.backend.way?.(),
      settings: settingsForReuse(settings),
      // The canonical form sorts keys, and a script can see their order.
      params: JSON.stringify(params),
      machine: await (this.#machine ??= describeMachine()),
      secrets,
      job: ids.length > 1 ? digestOfJson(ids) : undefined,
    };
    const context = contextOf(settings);
    return async (id, browser, previous) => {
      const variables = this.variablesOf && await this.#variablesKey(JSON.stringify([...this.variablesOf(id)]));
      const hasOwn = this.recordings.includes(join(replay ?? "", fileNameFor(id)));
      const recordings = replay && !hasOwn ? this.recordings.map((path) => workspace.nameOf(path)) : undefined;
      const trace = job.find((spec) => spec.id === id)?.traceModes;
      return {
        id,
        bundle,
        context,
        environment: { ...shared, browser, recordings, variables, trace, after: previous?.digests },
      };
    };
  }

  prune(): Promise<void> {
    return this.#cache.prune();
  }
}
