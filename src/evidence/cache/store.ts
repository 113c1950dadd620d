/**
 * The cache on disk. Every file appears by a rename and is checked when it is read, so runs can share it without locks:
 * the worst that a race or damage can cause is a miss.
 */
import { join } from "node:path";
import * as z from "zod";
import { removeQuietly } from "../../base/cleanup.ts";
import { type Content, identify } from "../../base/digest.ts";
import { memoize } from "../../base/memoize.ts";
import { scriptUsesSchema } from "../affected/script_uses.ts";
import { blobsOf } from "../blobs.ts";
import type { ReadBlob } from "../canonical.ts";
import { livePlanSchema } from "../live/plan.ts";
import { specRecordSchema } from "../record.ts";
import { blobPath, writeAtomically } from "../run_folder.ts";
import { entriesOf } from "../runs_store.ts";

/** An entry of format 1 is one that touched no live server. */
const CACHE_FORMAT = 2;
/** The folder is the user's choice, and may hold their files too. */
const OUR_FILE = /^[0-9a-f]{64}(\.\w+\.tmp)?$/;
/** A temporary file of this age has no writer any more. */
const ABANDONED_MS = 60 * 60 * 1000;

const envelope = z.object({ format: z.literal([1, CACHE_FORMAT]), key: z.string(), content: z.unknown() });
const encode = (text: string) => new TextEncoder().encode(text);

export const entrySchema = specRecordSchema.extend({
  live: livePlanSchema.optional(),
  /** The blob with the digests of `serverInputs`, if the result rests on them. */
  serverFiles: z.object({ digest: z.string(), size: z.number() }).optional(),
  /** What ran of its scripts, if it ran under `--affected`. */
  uses: scriptUsesSchema.optional(),
});

export type Entry = z.infer<typeof entrySchema>;

export function blobsOfEntry(entry: Entry): Content[] {
  return [...blobsOf(entry), ...entry.serverFiles ? [entry.serverFiles] : []];
}

type Kind = "specs" | "browsers" | "salts";

interface StoredFile {
  path: string;
  size: number;
  usedAt: number;
}

export class CacheStore {
  readonly #written = new Map<string, Promise<void>>();

  constructor(readonly folder: string) {}

  /** A damaged blob gives undefined. */
  readonly readBlob: (digest: string) => Promise<Uint8Array | undefined> = memoize((digest: string) =>
    Deno.readFile(blobPath(this.folder, digest)).then(
      (bytes) => identify(bytes).digest === digest ? bytes : undefined,
      () => undefined,
    )
  );

  #pathOf(kind: string, key: string): string {
    return join(this.folder, kind, key.replace("sha256:", ""));
  }

  /** A file is the digest of the rest, a line feed, and JSON. */
  async #read(path: string): Promise<z.infer<typeof envelope> | undefined> {
    try {
      const text = await Deno.readTextFile(path);
      const json = text.slice(text.indexOf("\n") + 1);
      return text.startsWith(`${identify(encode(json)).digest}\n`) ? envelope.parse(JSON.parse(json)) : undefined;
    } catch {
      return undefined;
    }
  }

  async get<T>(kind: Kind, key: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const path = this.#pathOf(kind, key);
    const stored = await this.#read(path);
    // Compiling the schema would take longer than a run's checks do.
    if (stored?.key !== key || !schema.safeParse(stored.content, { jitless: true }).success) return undefined;
    // Only to choose what to evict.
    await Deno.utime(path, new Date(), new Date()).catch(() => {});
    return stored.content as T;
  }

  async set(kind: Kind, key: string, content: unknown): Promise<void> {
    const json = JSON.stringify({ format: CACHE_FORMAT, key, content });
    await Deno.mkdir(join(this.folder, kind), { recursive: true });
    await writeAtomically(this.#pathOf(kind, key), `${identify(encode(json)).digest}\n${json}`);
  }

  /** Blobs go first, so that an entry is never there without them. They replace any damaged copy. */
  async setSpec(key: string, spec: Entry, source: ReadBlob): Promise<void> {
    await Deno.mkdir(join(this.folder, "blobs"), { recursive: true });
    for (const { digest } of blobsOfEntry(spec)) {
      if (!this.#written.has(digest)) {
        this.#written.set(
          digest,
          source(digest).then((bytes) => writeAtomically(blobPath(this.folder, digest), bytes)),
        );
      }
      await this.#written.get(digest);
    }
    await this.set("specs", key, spec);
  }

  async #filesIn(kind: string): Promise<StoredFile[]> {
    const files = await Promise.all((await entriesOf(join(this.folder, kind))).map(async ({ name }) => {
      const path = join(this.folder, kind, name);
      const info = await Deno.stat(path).catch(() => undefined);
      const usedAt = info?.mtime?.getTime() ?? 0;
      const isBeingWritten = name.endsWith(".tmp") && Date.now() - usedAt < ABANDONED_MS;
      return info?.isFile && OUR_FILE.test(name) && !isBeingWritten ? [{ path, size: info.size, usedAt }] : [];
    }));
    return files.flat();
  }

  /** Keeps the most recently used entries that fit in `limitBytes`, and their blobs. */
  async prune(limitBytes: number): Promise<void> {
    const [entries, blobs] = await Promise.all([this.#filesIn("specs"), this.#filesIn("blobs")]);
    if ([...entries, ...blobs].reduce((sum, { size }) => sum + size, 0) <= limitBytes) return;
    const kept = new Set<string>();
    let total = 0;
    for (const entry of entries.sort((a, b) => b.usedAt - a.usedAt)) {
      const spec = entrySchema.safeParse((await this.#read(entry.path))?.content).data;
      const added = new Map(
        (spec ? blobsOfEntry(spec) : []).map(({ digest, size }) => [blobPath(this.folder, digest), size]),
      );
      const size = [...added].reduce((sum, [path, size]) => sum + (kept.has(path) ? 0 : size), entry.size);
      if (!spec || total + size > limitBytes) continue;
      total += size;
      for (const path of [entry.path, ...added.keys()]) kept.add(path);
    }
    for (const { path } of [...entries, ...blobs]) if (!kept.has(path)) await removeQuietly(path);
  }
}
