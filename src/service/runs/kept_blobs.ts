/** A run's pictures and bodies, kept as long as the run is. Its run folder may be removed sooner. */
import { join } from "node:path";
import { removeQuietly } from "../../base/cleanup.ts";
import { messageOf } from "../../base/errors.ts";
import { statOf } from "../../base/stat_of.ts";
import { blobsOf } from "../../evidence/blobs.ts";
import type { RunRecord } from "../../evidence/record.ts";
import { blobPath } from "../../evidence/run_folder.ts";
import { say } from "../../report/terminal.ts";

const DIGEST = /^sha256:[0-9a-f]{64}$/;

export class KeptBlobs {
  constructor(readonly root: string) {}

  /** It reads as a run folder does. */
  folderOf(runId: string): string {
    return join(this.root, runId);
  }

  /**
   * Takes those that `runFolder` still has. They are hard links where possible, which take no more room.
   *
   * @returns Their size in bytes. Undefined if they could not be kept, and then the user has been told.
   */
  async keep(runId: string, record: RunRecord, runFolder: string): Promise<number | undefined> {
    const folder = this.folderOf(runId);
    let bytes = 0;
    try {
      await this.remove(runId);
      await Deno.mkdir(join(folder, "blobs"), { recursive: true });
      for (const digest of new Set(record.specs.flatMap(blobsOf).map(({ digest }) => digest))) {
        const [from, to] = [blobPath(runFolder, digest), blobPath(folder, digest)];
        const found = DIGEST.test(digest) && statOf(from);
        if (!found) continue;
        await Deno.link(from, to).catch(() => Deno.copyFile(from, to));
        bytes += found.size;
      }
      return bytes;
    } catch (error) {
      say(`Cannot keep a run's pictures and bodies in ${folder}: ${messageOf(error)}`);
      await this.remove(runId);
    }
  }

  remove(runId: string): Promise<void> {
    return removeQuietly(this.folderOf(runId));
  }
}
