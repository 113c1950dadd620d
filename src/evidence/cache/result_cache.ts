/** Reuses a spec's passed result for as long as all its evidence holds. */
import { basename, join } from "node:path";
import * as z from "zod";
import { identify } from "../../base/digest.ts";
import { messageOf } from "../../base/errors.ts";
import { memoize } from "../../base/memoize.ts";
import { VERSION } from "../../base/version.ts";
import type { Workspace } from "../../base/workspace.ts";
import type { Coverage } from "../../tab/driver.ts";
import type { Affected } from "../affected/mod.ts";
import { scriptUses } from "../affected/script_uses.ts";
import { blobsOf } from "../blobs.ts";
import { digestOfJson } from "../digests.ts";
import { currentDigest, decidingFiles, type StaleFile, staleFiles } from "../file_evidence.ts";
import { type Policy, policyForFile } from "../gates.ts";
import { askAgain } from "../live/check.ts";
import { planLiveCheck } from "../live/plan.ts";
import { type FileRecord, RUN_FORMAT, type SpecRecord } from "../record.ts";
import type { Secrets } from "../redaction/secrets.ts";
import { blobReader, type RunFolder } from "../run_folder.ts";
import { dependsOnOldRoot, isRefused, whyUnrepeatable } from "./unrepeatable.ts";
import type { LiveServers } from "./live_servers.ts";
import { secretsKey } from "./secrets_key.ts";
import { blobsOfEntry, CacheStore, type Entry, entrySchema } from "./store.ts";

export const NO_RESULT = "no result is stored for this spec, its imports, params and settings, and these versions";

const ONLY_UNRUN_CODE = "Only code that it never ran has changed. This record has the scripts as they were";

/** All that is known of a spec before it runs. */
export interface CacheQuery {
  id: string;
  /** One that imports anything is bundled anew each time, so that an import that now resolves to another file is noticed. */
  bundle: { code: string; files: FileRecord[] };
  context: Pick<SpecRecord["context"], "params" | "settings">;
  /** The driver, the browser's version, and whatever else could change a result without being an input. */
  environment: Record<string, unknown>;
}

export class ResultCache {
  readonly #store: CacheStore;
  #hasWritten = false;

  constructor(
    readonly workspace: Workspace,
    readonly limitBytes: number,
    readonly approvals: Readonly<Record<string, Policy>>,
    readonly servers: LiveServers,
    /** Present under `--affected`. */
    readonly affected?: Pick<Affected, "why">,
  ) {
    this.#store = new CacheStore(join(workspace.root, ".tabspec", "cache"));
  }

  /**
   * A browser's version without starting it, if this very file has been started before.
   *
   * @param fingerprint Changes whenever the executable does, as when the start falls back on another browser.
   */
  async browserVersion(fingerprint: () => Promise<string> | undefined, start: () => Promise<string>): Promise<string> {
    const expected = await fingerprint();
    if (!expected) return await start();
    const known = await this.#store.get("browsers", digestOfJson(expected), z.string());
    if (known) return known;
    const version = await start();
    await this.#store.set("browsers", digestOfJson(await fingerprint()), version).catch(() => {});
    return version;
  }

  /** For the environment of a key. It makes all of the key slow to guess, a param that holds a secret included. */
  async secretsKey(secrets: Secrets): Promise<string | undefined> {
    return secrets.size ? await secretsKey(secrets, this.#store) : undefined;
  }

  #keyOf({ id, bundle: { code, files }, context: { params, settings }, environment }: CacheQuery): string {
    return digestOfJson({ id, code, files, params, settings, environment, tabspec: VERSION, format: RUN_FORMAT });
  }

  /** The stored result if all its evidence holds, or why there is none. */
  async find(query: CacheQuery): Promise<Entry | string> {
    const stored = await this.#store.get("specs", this.#keyOf(query), entrySchema);
    if (!stored) return NO_RESULT;
    if (dependsOnOldRoot(stored, query.bundle.code, this.workspace)) return "the workspace has moved";
    // The bundle's files are in the key. The rest are hashed now, since an earlier spec of this run may have written one.
    const others = decidingFiles(stored).filter(({ use }) => use !== "spec" && use !== "import");
    const barred = others.find(({ use, path }) =>
      use !== "served" && policyForFile(this.approvals, this.workspace, path) !== "allow"
    );
    if (barred) return `${barred.path} now needs approval`;
    const stale = await staleFiles(others, memoize((path: string) => currentDigest(this.workspace, path)));
    if (stale[0] && !this.affected) return `${stale[0].path} ${stale[0].change}`;
    const refused = others.find((file) => isRefused(this.workspace, file));
    if (refused) return `${refused.path} is now refused`;
    const blobs = await Promise.all(blobsOfEntry(stored).map(({ digest }) => this.#store.readBlob(digest)));
    if (blobs.includes(undefined)) return "the stored result is damaged";
    return await this.#weighChanges(stored, query.bundle.code, stale);
  }

  /** It comes last, so that no server is asked about a spec that must run anyway. */
  async #weighChanges(spec: Entry, code: string, stale: StaleFile[]): Promise<Entry | string> {
    const { live: plan, serverFiles, uses = {} } = spec;
    const readBlob = async (digest: string) => (await this.#store.readBlob(digest))!;
    const files = serverFiles ? JSON.parse(new TextDecoder().decode(await readBlob(serverFiles.digest))) : {};
    const unvouched = plan && await this.servers.whyWordFails(plan, files);
    if (unvouched) return unvouched;
    const answers = plan ? await askAgain({ spec, plan, readBlob, code }, this.servers.asker) : [];
    const [change] = [
      ...stale.map(({ path, change }) => `${path} ${change}`),
      ...answers.flatMap(({ difference }) => difference?.message ?? []),
    ];
    if (!change) return spec;
    if (!this.affected) return change;
    const why = await this.affected.why({ spec, code, uses, readBlob }, { stale, answers });
    return why ?? { ...spec, notes: [...spec.notes, ONLY_UNRUN_CODE] };
  }

  /** Puts a result that was found into `folder`, and saves its files again. */
  async restore(
    { live: _, serverFiles: __, uses: ___, ...stored }: Entry,
    folder: RunFolder,
    write: (path: string, bytes: Uint8Array) => Promise<void>,
  ): Promise<SpecRecord> {
    for (const { path, digest } of stored.writes) await write(path, (await this.#store.readBlob(digest))!);
    for (const { digest, size } of blobsOf(stored)) folder.put((await this.#store.readBlob(digest))!, { digest, size });
    const spec = this.#relocate(stored, folder);
    for (const shot of spec.screenshots) {
      if (shot.file) shot.file = await folder.namePicture(shot.digest, basename(shot.file));
    }
    return { ...spec, cached: true, cacheNote: undefined };
  }

  /** Makes the paths that a result shows lead to this run's files. Its digests stay as they are. */
  #relocate(stored: SpecRecord, folder: RunFolder): SpecRecord {
    const { placeholders } = stored.context;
    const now: Record<string, string> = { "{run}": folder.path, "{workspace}": this.workspace.root };
    const inJson = (text: string) => JSON.stringify(text).slice(1, -1);
    const moves = new Map(
      Object.entries(placeholders).filter(([, name]) => now[name]).map((
        [old, name],
      ) => [inJson(old), inJson(now[name]!)]),
    );
    if (!moves.size) return stored;
    const anyOld = new RegExp([...moves.keys()].sort((a, b) => b.length - a.length).map(RegExp.escape).join("|"), "g");
    const { displays, value, steps } = stored;
    const json = JSON.stringify({ displays, value, steps });
    const changed = json.replace(anyOld, (old) => moves.get(old)!);
    const moved = changed === json ? {} : JSON.parse(changed);
    const added = Object.fromEntries(
      Object.entries(now).filter(([, path]) => path !== "/").map(([name, path]) => [path, name]),
    );
    return { ...stored, ...moved, context: { ...stored.context, placeholders: { ...placeholders, ...added } } };
  }

  /** Stores a passed result. @returns Why it was not stored, if it was not. */
  async keep(query: CacheQuery, spec: SpecRecord, folder: RunFolder, coverage?: Coverage): Promise<string | undefined> {
    const plan = planLiveCheck(spec, query.bundle.code);
    const reason = this.servers.whyUnvouched(plan) ?? whyUnrepeatable(spec, query.bundle.code, this.workspace);
    if (reason) return reason;
    this.#hasWritten = true;
    await folder.flush();
    try {
      const files = plan.gaps.length
        ? new TextEncoder().encode(JSON.stringify(await this.servers.serverFiles()))
        : undefined;
      const serverFiles = files && identify(files);
      const live = plan.gaps.length || plan.questions.length ? plan : undefined;
      const fromRun = blobReader(folder.path);
      const readBlob = (digest: string) => digest === serverFiles?.digest ? Promise.resolve(files!) : fromRun(digest);
      const uses = coverage && await scriptUses(spec, coverage, readBlob);
      await this.#store.setSpec(this.#keyOf(query), { ...spec, live, serverFiles, uses }, readBlob);
    } catch (error) {
      return `it could not be stored (${messageOf(error)})`;
    }
  }

  async prune(): Promise<void> {
    if (this.#hasWritten) await this.#store.prune(this.limitBytes);
  }
}
