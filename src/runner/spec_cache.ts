/** A run's use of the result cache. */
import { MiB } from "../base/limits.ts";
import { realPath } from "../base/workspace.ts";
import { checkWritable, writeFile } from "../calls/files.ts";
import { ResultCache } from "../evidence/cache/result_cache.ts";
import type { Gates } from "../evidence/gates.ts";
import type { SpecRecord } from "../evidence/record.ts";
import { readSecrets } from "../evidence/redaction/secrets.ts";
import type { RunFolder } from "../evidence/run_folder.ts";
import type { Bundle } from "../sandbox/bundle/mod.ts";
import type { Backend } from "../tab/driver.ts";
import type { Settings } from "./settings.ts";
import { join } from "node:path";
import { fileNameFor } from "../network/har/recordings.ts";

/** What a page can tell of the machine that it runs on. */
function describeMachine(): unknown {
  const zone = Deno.env.get("TZ") ?? realPath("/etc/localtime");
  return [Deno.build.os, zone, ...["LANG", "LANGUAGE", "LC_ALL"].map((name) => Deno.env.get(name) ?? "")];
}

export type Lookup =
  | { hit: SpecRecord }
  /** `finish` takes the spec once it has run, stores it if it may be, and says in it why it was not reused. */
  | { finish(spec: SpecRecord): Promise<void> };

export class SpecCache {
  readonly #cache: ResultCache;
  #version: Promise<string> | undefined;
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
    if (!this.gates.isEmpty) return "the embedding program's handlers may change its calls";
  }

  async lookUp({ id, context }: SpecRecord, bundle: Bundle): Promise<Lookup> {
    const { settings: { workspace, headed, memoryLimit, site, replay }, backend, folder } = this;
    const veto = this.#veto();
    if (veto) return { finish: (spec) => Promise.resolve(void (spec.cacheNote = `Never reused: ${veto}`)) };

    const secrets = await (this.#secretsKey ??= this.#cache.secretsKey(readSecrets(this.settings.secrets)));
    const hasOwn = this.recordings.includes(join(replay ?? "", fileNameFor(id)));
    const recordings = replay && !hasOwn ? this.recordings.map((path) => workspace.nameOf(path)) : undefined;
    const keyFor = (browser: string) =>
      this.#cache.keyOf({
        id,
        bundle,
        context,
        environment: {
          driver: backend.name,
          browser,
          headed,
          memoryLimit,
          machine: describeMachine(),
          secrets,
          recordings,
        },
      });
    const found = await this.#cache.restore(
      keyFor(await this.browserVersion),
      folder,
      (path, bytes) => writeFile(checkWritable(workspace, path), bytes),
    );
    if (typeof found !== "string") return { hit: found };
    return {
      finish: async (spec) => {
        const refusal = spec.status === "passed" &&
          await this.#cache.keep(keyFor(await backend.version()), spec, folder, !!(site || replay));
        spec.cacheNote = refusal ? `Never reused: ${refusal}` : `Not reused: ${found}`;
      },
    };
  }

  prune(): Promise<void> {
    return this.#cache.prune();
  }
}
