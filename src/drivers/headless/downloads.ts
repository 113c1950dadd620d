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
const REFUSED: Body = { missing: "failed", reason: "the context has acceptDownloads: false" };

/** Turns one context's downloads into bytes. Their files never leave the browser's own folder. */
export class Downloads {
  readonly #unfinished = new Map<string, (body: Body) => void>();
  readonly #folder: string;
  #isRefusing = false;

  constructor(readonly chromium: Chromium, readonly browserContextId: string) {
    this.#folder = join(chromium.folder, "downloads");
  }

  get #isRemote(): boolean {
    return this.chromium.borrowed?.isLocal === false;
  }

  enable(): Promise<unknown> {
    return this.chromium.connection.send("Browser.setDownloadBehavior", {
      behavior: this.#isRemote || this.#isRefusing ? "deny" : "allowAndName",
      browserContextId: this.browserContextId,
      downloadPath: this.#folder,
      eventsEnabled: true,
    });
  }

  refuse(): Promise<unknown> {
    this.#isRefusing = true;
    return this.enable();
  }

  begin({ guid, url, suggestedFilename }: Protocol.Browser.DownloadWillBeginEvent): Download {
    const known = { url, filename: suggestedFilename };
    if (this.#isRefusing) return { ...known, body: Promise.resolve(REFUSED) };
    if (this.#isRemote) return { ...known, body: Promise.resolve(ELSEWHERE) };
    const cancel = () => {
      this.#unfinished.get(guid)?.({ missing: "failed", reason: "canceled" });
      return this.#cancel(guid);
    };
    return { ...known, cancel, body: new Promise((resolve) => this.#unfinished.set(guid, resolve)) };
  }

  async #cancel(guid: string): Promise<void> {
    const { browserContextId } = this;
    await this.chromium.connection.send("Browser.cancelDownload", { guid, browserContextId }).catch(() => {});
  }

  async onProgress({ guid, state, receivedBytes }: Protocol.Browser.DownloadProgressEvent): Promise<void> {
    const finish = this.#unfinished.get(guid);
    const isTooLarge = receivedBytes > LIMITS.fileBytes;
    if (!finish || (state === "inProgress" && !isTooLarge)) return;
    this.#unfinished.delete(guid);
    const file = join(this.#folder, guid);
    if (isTooLarge) {
      finish({ missing: "tooLarge", reason: `it is over ${describeBytes(LIMITS.fileBytes)}` });
      await this.#cancel(guid);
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
