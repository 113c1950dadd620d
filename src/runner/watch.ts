/** Finds the specs whose evidence no longer holds, for `run --watch`. */
import { messageOf } from "../base/errors.ts";
import { digestOfJson } from "../evidence/digests.ts";
import { currentDigest, inputFiles, staleFiles } from "../evidence/file_evidence.ts";
import type { SpecRecord } from "../evidence/record.ts";
import type { SpecSource } from "./find_specs.ts";
import { bundleFor } from "./run_spec.ts";
import type { Settings } from "./settings.ts";

/** A file's metadata says only whether to hash it again. Its content decides. */
function metadataOf(path: string): string {
  try {
    const { dev, ino, size, mtime, ctime } = Deno.statSync(path);
    // Within a tick of the file system's clock, a second edit could leave all of these as they are.
    const isSettled = Date.now() - (ctime?.getTime() ?? 0) > 50;
    return isSettled ? [dev, ino, size, mtime?.getTime(), ctime?.getTime()].join() : crypto.randomUUID();
  } catch {
    return "missing";
  }
}

/** Polls, since the files that matter are few and known, and a watch on a whole workspace takes in node_modules. */
export class EvidenceWatcher {
  readonly #last = new Map<string, SpecRecord>();
  readonly #hashed = new Map<string, { metadata: string; digest: Promise<string | undefined> }>();
  #settingsDigest: string | undefined;

  remember(spec: SpecRecord): void {
    this.#last.set(spec.id, spec);
  }

  /** The specs to run now, each with why. */
  async due(
    sources: SpecSource[],
    settings: Settings,
    signal: AbortSignal,
  ): Promise<{ source: SpecSource; why: string }[]> {
    const { workspace, site, out: _, ...plain } = settings;
    const settingsDigest = digestOfJson({ ...plain, mounts: site?.mounts });
    const hasNewSettings = (this.#settingsDigest ?? settingsDigest) !== settingsDigest;
    this.#settingsDigest = settingsDigest;
    const digestOf = (path: string) => {
      const metadata = metadataOf(workspace.absolute(path));
      if (this.#hashed.get(path)?.metadata !== metadata) {
        this.#hashed.set(path, { metadata, digest: currentDigest(workspace, path) });
      }
      return this.#hashed.get(path)!.digest;
    };
    if (hasNewSettings) this.#hashed.clear();

    const due = [];
    for (const source of sources) {
      const last = this.#last.get(source.id);
      const why = !last
        ? "it is new"
        : hasNewSettings
        ? "the config has changed"
        : await whyStale(last, source, settings, digestOf, signal);
      if (why) due.push({ source, why });
    }
    return due;
  }
}

async function whyStale(
  last: SpecRecord,
  source: SpecSource,
  settings: Settings,
  digestOf: (path: string) => Promise<string | undefined>,
  signal: AbortSignal,
): Promise<string | undefined> {
  // What a spec wrote itself would start it again for ever.
  const files = inputFiles(last).filter(({ path }) => !last.writes.some((write) => write.path === path));
  const [stale] = await staleFiles(files, digestOf);
  if (stale) return `${stale.path} ${stale.change}`;

  // A spec that did not bundle has no list of imports, so we try again.
  const { error } = last;
  if (error?.name !== "BundleError") return undefined;
  const message = await source.load().then((bytes) => bundleFor(source.id, bytes, settings, signal)).then(
    () => undefined,
    messageOf,
  );
  return message !== undefined && error.message.startsWith(message) ? undefined : "its imports have changed";
}
