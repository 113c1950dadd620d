/** A run's use of the result cache. */
import { join } from "node:path";
import { identify } from "../base/digest.ts";
import { messageOf } from "../base/errors.ts";
import { MiB } from "../base/limits.ts";
import { realPath } from "../base/workspace.ts";
import { checkWritable, writeFile } from "../calls/core/files.ts";
import { type CacheQuery, ResultCache } from "../evidence/cache/result_cache.ts";
import { digestOfJson } from "../evidence/digests.ts";
import type { Gates } from "../evidence/gates.ts";
import type { SpecRecord } from "../evidence/record.ts";
import { readSecrets } from "../evidence/redaction/secrets.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import { fileNameFor } from "../network/har/recordings.ts";
import type { Bundle } from "../bundle/mod.ts";
import type { Backend } from "../tab/driver.ts";
import { settingsForReuse } from "../config/deciding_settings.ts";
import type { Settings } from "../config/settings.ts";
import { contextOf } from "../config/context.ts";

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

export type Lookup =
  | { hits: Map<string, SpecRecord> }
  /** `finish` takes each spec once it has run, stores it if it may be, and says in it why it was not reused. */
  | { finish(spec: SpecRecord): Promise<void> };

type QueryMaker = (id: string, browser: string, previous: SpecRecord | undefined) => CacheQuery;

export class SpecCache {
  readonly #cache: ResultCache;
  #version: Promise<string> | undefined;
  #machine: Promise<unknown> | undefined;
  #secretsKey: Promise<string | undefined> | undefined;

  constructor(
    readonly settings: Settings,
    readonly backend: Backend,
    readonly folder: RunFolder,
    readonly gates: Gates,
    /** A file that joins these may answer a spec that has no recording of its own. */
    readonly recordings: string[] = [],
  ) {
    this.#cache = new ResultCache(settings.workspace, settings.cacheLimit * MiB, settings.approvals);
  }

  get browserVersion(): Promise<string> {
    const { backend } = this;
    return this.#version ??=
      (async () => await this.#cache.browserVersion(await backend.fingerprint?.(), () => backend.version()))();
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

  /**
   * A module's tests share its state. So they are reused all together or not at all, and each one's key holds the
   * digests of the one before it.
   */
  async lookUp(ids: string[], bundle: Bundle): Promise<Lookup> {
    const { backend, folder } = this;
    const veto = this.#veto();
    if (veto) return { finish: (spec) => Promise.resolve(void (spec.cacheNote = `Never reused: ${veto}`)) };
    // A browser that does not start is no reason for a miss, but the end of the run.
    await this.browserVersion;
    const queryFor = await this.#queriesFor(ids, bundle);
    const found = await this.#restoreAll(ids, queryFor).catch(messageOf);
    if (typeof found !== "string") return { hits: found };

    let previous: SpecRecord | undefined;
    let isBroken = false;
    return {
      finish: async (spec) => {
        let refusal: string | undefined;
        if (spec.flaky) refusal = "it passed only on a retry";
        else if (isBroken && !spec.error) refusal = "an earlier test of its file failed";
        isBroken ||= !!(spec.error || spec.attempts || spec.status === "interrupted");
        if (!isBroken) {
          refusal = await this.#cache.keep(
            queryFor(spec.id, await backend.version(), previous),
            spec,
            folder,
          );
        }
        spec.cacheNote = refusal ? `Never reused: ${refusal}` : `Not reused: ${found}`;
        previous = spec;
      },
    };
  }

  async #queriesFor(ids: string[], bundle: Bundle): Promise<QueryMaker> {
    const { settings, backend: { name: driver } } = this;
    const { workspace, replay, params } = settings;
    const secrets = await (this.#secretsKey ??= this.#cache.secretsKey(readSecrets(settings.secrets)));
    const shared = {
      driver,
      settings: settingsForReuse(settings),
      // The canonical form sorts keys, and a script can see their order.
      params: JSON.stringify(params),
      machine: await (this.#machine ??= describeMachine()),
      secrets,
      job: ids.length > 1 ? digestOfJson(ids) : undefined,
    };
    const context = contextOf(settings);
    return (id, browser, previous) => {
      const hasOwn = this.recordings.includes(join(replay ?? "", fileNameFor(id)));
      const recordings = replay && !hasOwn ? this.recordings.map((path) => workspace.nameOf(path)) : undefined;
      return {
        id,
        bundle,
        context,
        environment: { ...shared, browser, recordings, after: previous?.digests },
      };
    };
  }

  async #restoreAll(ids: string[], queryFor: QueryMaker): Promise<Map<string, SpecRecord> | string> {
    const stored: SpecRecord[] = [];
    for (const id of ids) {
      const found = await this.#cache.find(queryFor(id, await this.browserVersion, stored.at(-1)));
      if (typeof found === "string") return found;
      stored.push(found);
    }
    const write = (path: string, bytes: Uint8Array) => writeFile(checkWritable(this.settings.workspace, path), bytes);
    const hits = new Map<string, SpecRecord>();
    for (const spec of stored) hits.set(spec.id, await this.#cache.restore(spec, this.folder, write));
    return hits;
  }

  prune(): Promise<void> {
    return this.#cache.prune();
  }
}
