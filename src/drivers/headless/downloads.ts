import { join } from "node:path";
import type { Protocol } from "puppeteer-core";
import { removeQuietly } from "../../base/cleanup.ts";
import { messageOf } from "../../base/errors.ts";
import { describeBytes, LIMITS } from "../../base/limits.ts";
import type { Body, Download } from "../../tab/driver.ts";
import type { Chromium } from "./launch.ts";

const ELSEWHERE: Body = {
  missing: "lost",
  reason: "with --connect, downloads need a browser that shares this machine's files",
};

/** Turns one context's downloads into bytes. Their files never leave the browser's own folder. */
export class Downloads {
  readonly #unfinished = new Map<string, (body: Body) => void>();
  readonly #folder: string;

  constructor(readonly chromium: Chromium, readonly browserContextId: string) {
    this.#folder = join(chromium.folder, "downloads");
  }

  get #isRemote(): boolean {
    return this.chromium.borrowed?.isLocal === false;
  }

  enable(): Promise<unknown> {
    return this.chromium.connection.send("Browser.setDownloadBehavior", {
      behavior: this.#isRemote ? "deny" : "allowAndName",
      browserContextId: this.browserContextId,
      downloadPath: this.#folder,
      eventsEnabled: true,
    });
  }

  begin({ guid, url, suggestedFilename }: Protocol.Browser.DownloadWillBeginEvent): Download {
    if (this.#isRemote) return { url, filename: suggestedFilename, body: Promise.resolve(ELSEWHERE) };
    return { url, filename: suggestedFilename, body: new Promise((resolve) => this.#unfinished.set(guid, resolve)) };
  }

  async onProgress({ guid, state, receivedBytes }: Protocol.Browser.DownloadProgressEvent): Promise<void> {
    const finish = this.#unfinished.get(guid);
    const isTooLarge = receivedBytes > LIMITS.fileBytes;
    if (!finish || (state === "inProgress" && !isTooLarge)) return;
    this.#unfinished.delete(guid);
    const file = join(this.#folder, guid);
    if (isTooLarge) {
      finish({ missing: "tooLarge", reason: `it is over ${describeBytes(LIMITS.fileBytes)}` });
      const { browserContextId } = this;
      await this.chromium.connection.send("Browser.cancelDownload", { guid, browserContextId }).catch(() => {});
    } else if (state === "canceled") {
      finish({ missing: "failed", reason: "the download broke off" });
    } else {
      finish(
        await Deno.readFile(file).then(
          (bytes) => ({ bytes }),
          (error) => this.chromium.borrowed ? ELSEWHERE : { missing: "lost", reason: messageOf(error) },
        ),
      );
    }
    await removeQuietly(file);
  }

  abandon(): void {
    for (const finish of this.#unfinished.values()) finish({ missing: "incomplete", reason: "the spec ended first" });
    this.#unfinished.clear();
  }
}
