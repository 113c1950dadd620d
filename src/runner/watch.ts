/** Finds the specs whose evidence no longer holds, for `run --watch`. */
import { dirname } from "node:path";
import { messageOf } from "../base/errors.ts";
import { digestOfJson } from "../evidence/digests.ts";
import { currentDigest, decidingFiles, type InputFile, staleFiles } from "../evidence/file_evidence.ts";
import { fileOf, type FileRecord, type SpecRecord } from "../evidence/record.ts";
import { bundleFor } from "../spec/bundle_for.ts";
import type { SpecSource } from "./find_specs.ts";
import { redactorFor } from "../config/redaction.ts";
import { restoreText } from "./rerun_secrets.ts";
import type { Settings } from "../config/settings.ts";

/** Deno gives the time of a file's last change in whole seconds, by a clock that may lag a tick. */
const SETTLED_MS = 1050;

/** A file's metadata says only whether to look at it again. Its content decides. */
function metadataOf(path: string): string {
  try {
    const { dev, ino, size, mtime, ctime } = Deno.statSync(path);
    // Until then, a second edit could leave all of these as they are.
    const isSettled = Date.now() - (ctime?.getTime() ?? 0) > SETTLED_MS;
    return isSettled ? [dev, ino, size, mtime?.getTime(), ctime?.getTime()].join() : crypto.randomUUID();
  } catch {
    return "missing";
  }
}

function listOf(files: FileRecord[]): string {
  return files.map(({ path, digest }) => `${path} ${digest}`).sort().join();
}

/** Polls, since the files that matter are few and known, and a watch on a whole workspace takes in node_modules. */
export class EvidenceWatcher {
  /** By file, with the evidence of all its specs together. */
  readonly #last = new Map<string, { files: InputFile[]; error?: SpecRecord["error"]; folders?: string }>();
  readonly #hashed = new Map<string, { metadata: string; digest: Promise<string | undefined> }>();
  /** What specs have saved is no edit. Otherwise they could start each other for ever. */
  readonly #saved = new Map<string, Set<string | undefined>>();
  #settingsDigest: string | undefined;

  async remember(spec: SpecRecord, settings: Settings): Promise<void> {
    const last = this.#last.get(fileOf(spec))!;
    // Under --affected, a reused record may be of scripts that have changed since.
    const asItIs = async (file: InputFile): Promise<InputFile> =>
      spec.cached && file.use === "served" && file.digest
        ? { ...file, digest: await this.#digestOf(settings, file.path) }
        : file;
    const isNew = (file: InputFile) =>
      !last.files.some(({ use, path, digest }) => use === file.use && path === file.path && digest === file.digest);
    last.files.push(...(await Promise.all(decidingFiles(spec).map(asItIs))).filter(isNew));
    last.error ??= spec.error;
    for (const { path, digest } of spec.writes) this.#saved.set(path, (this.#saved.get(path) ?? new Set()).add(digest));
  }

  /** The specs to run now, each with why. @param onServers Further reasons, by file. */
  async due(
    sources: SpecSource[],
    settings: Settings,
    signal: AbortSignal,
    onServers?: ReadonlyMap<string, string>,
  ): Promise<{ source: SpecSource; why: string }[]> {
    // The number of workers follows the machine's load.
    const { workspace: _workspace, out: _out, workers: _workers, site, ...plain } = settings;
    const settingsDigest = digestOfJson({ ...plain, mounts: site?.mounts });
    const hasNewSettings = (this.#settingsDigest ?? settingsDigest) !== settingsDigest;
    this.#settingsDigest = settingsDigest;
    if (hasNewSettings) this.#hashed.clear();

    const due = [];
    for (const source of sources) {
      const why = hasNewSettings
        ? "the config has changed"
        : await this.#whyStale(source, settings, signal) ?? onServers?.get(source.id);
      if (!why) continue;
      due.push({ source, why });
      // It may leave no record, as when --grep passes over all its tests.
      const own = { use: "spec", path: source.id, digest: await this.#digestOf(settings, source.id) } as const;
      this.#last.set(source.id, { files: [own] });
    }
    return due;
  }

  #digestOf(settings: Settings, recorded: string): Promise<string | undefined> {
    const { workspace } = settings;
    const path = recorded.includes("__redacted") ? restoreText(recorded, redactorFor(settings)) : recorded;
    const metadata = metadataOf(workspace.absolute(path));
    if (this.#hashed.get(path)?.metadata !== metadata) {
      this.#hashed.set(path, { metadata, digest: currentDigest(workspace, path) });
    }
    return this.#hashed.get(path)!.digest;
  }

  async #whyStale(source: SpecSource, settings: Settings, signal: AbortSignal): Promise<string | undefined> {
    const last = this.#last.get(source.id);
    if (!last) return "it is new";
    const { error, files } = last;
    for (const { path, change } of await staleFiles(files, (path) => this.#digestOf(settings, path))) {
      if (!this.#saved.get(path)?.has(await this.#digestOf(settings, path))) return `${path} ${change}`;
    }

    // An import can come to mean another file, and a spec that did not bundle has no list of imports at all.
    const didNotBundle = error?.name === "BundleError";
    const imports = files.filter(({ use }) => use === "import");
    const nearby = new Set([".", ...[source.id, ...imports.map(({ path }) => path)].map((path) => dirname(path))]);
    const folders = [...nearby].map((folder) => metadataOf(settings.workspace.absolute(folder))).join();
    if (!didNotBundle && (!imports.length || last.folders === folders)) return undefined;
    last.folders = folders;
    const isSame = await source.load().then((bytes) => bundleFor(source.id, bytes, settings, signal)).then(
      (bundle) => !didNotBundle && listOf(bundle.files.slice(1)) === listOf(imports),
      (thrown) => didNotBundle && error.message.startsWith(redactorFor(settings).prose(messageOf(thrown))),
    );
    return isSame ? undefined : "its imports have changed";
  }
}
