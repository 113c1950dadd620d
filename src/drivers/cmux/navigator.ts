/** Follows a surface's navigations, and starts them. cmux answers early and calls a failed load a success. */
import * as z from "zod";
import { Changes, type Emitter } from "../../base/emitter.ts";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import { type Commit, type Line, MAIN_FRAME } from "../../page/cmux/wire.ts";
import { describeLimit } from "../../tab/capabilities.ts";
import type { DriverEvents, FrameInfo } from "../../tab/driver.ts";
import { loadFailure } from "../../tab/load_failure.ts";
import type { PageChannel } from "./channel.ts";
import { isStandIn, PAGE_REPLACED } from "./crash_watch.ts";
import { anyResult, hasCode, type Surface } from "./surface.ts";

/** What a page did that usually leads away, did not if nothing has followed by then. */
const INTENT_PATIENCE_MS = 1000;
/** A response without a document, such as a 204, cannot be told from a slow server, except by giving up. */
const LEAVING_PATIENCE_MS = 10_000;
const DOWNLOAD_CHECK_MS = 250;
const HISTORY_PATIENCE_MS = 2000;
const PROMPT_PATIENCE_MS = 5000;
const PROBE_PATIENCE_MS = 2000;
const ALLOWED_PLAIN_HOSTS = /^((.+\.)?localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|.+\.localtest\.me)$/;

const BLANK = "about:blank";

const urlResult = z.object({ url: z.string() });
const downloadResult = z.object({
  download: z.looseObject({ download_id: z.unknown().optional(), filename: z.string().optional() }),
});

interface Failure {
  url: string;
  /** Absent if the server answers us. */
  cause: string | undefined;
}

function errorOf({ url, cause = "cmux shows its error page" }: Failure): TabspecError {
  return loadFailure(cause, url);
}

/** Inside cmux's error page the URL is about:blank, while cmux itself gives the one that failed. Neither says why. */
async function findFailure(surface: Surface): Promise<Failure | undefined> {
  using progress = new Progress(undefined, LEAVING_PATIENCE_MS);
  const { url } = await surface.request(progress, "browser.url.get", {}, urlResult, true);
  if (!url.startsWith("http")) return undefined;
  const cause = await attemptWithin(
    PROBE_PATIENCE_MS,
    ({ signal }) =>
      fetch(url, { method: "HEAD", redirect: "manual", signal }).then(
        () => undefined,
        (error) => `${messageOf(error)} ${error.cause ?? ""}`.trim(),
      ),
  );
  return { url, cause };
}

export class Navigator {
  #frames: readonly FrameInfo[] = [{ id: MAIN_FRAME, name: "", url: BLANK }];
  readonly #changes = new Changes();
  readonly #pending = new Map<string, { timer?: ReturnType<typeof setTimeout>; isSure: boolean; url: string }>();
  /** cmux tells of a download more than once. */
  readonly #downloadIds = new Set<unknown>();
  /** The main frame's latest document, and how many it has had. */
  #landed: { count: number; failure?: Failure; commit?: Commit } = { count: 0 };
  /** Until a throwaway profile has had a page, no cache or service worker can supply one. */
  isProfileEmpty = false;
  /** Set when we have given up on a load that cmux may still be making. */
  #hasAbandonedLoad = false;
  #moves = 0;
  #drops = 0;
  #hasVisitedBlank = false;
  /** Lifecycle lines wait here while a document is being checked, so that they keep their order. */
  #backlog: Promise<void> | undefined;

  constructor(readonly channel: () => PageChannel, readonly events: Emitter<DriverEvents>) {}

  get #url(): string {
    return this.frames[0]!.url;
  }

  get frames(): readonly FrameInfo[] {
    const [main, ...others] = this.#frames;
    const { failure } = this.#landed;
    return failure && main!.url === BLANK ? [{ ...main!, url: failure.url }, ...others] : this.#frames;
  }

  onFrames(frames: readonly FrameInfo[]): void {
    if (JSON.stringify(frames) === JSON.stringify(this.#frames)) return;
    this.#frames = frames;
    this.events.emit("framesChanged", undefined);
  }

  onLine(line: Line): void {
    const needsCheck = line.type === "commit" && line.frame === MAIN_FRAME && line.url === BLANK &&
      this.#pending.get(MAIN_FRAME)?.url !== BLANK;
    if (!needsCheck && !this.#backlog) return this.#apply(line);
    const unchecked = (error: unknown) => ({ url: BLANK, cause: `cmux cannot say what it shows: ${messageOf(error)}` });
    const backlog = this.#backlog = (this.#backlog ?? Promise.resolve()).then(async () => {
      this.#apply(line, needsCheck ? await findFailure(this.channel().surface).catch(unchecked) : undefined);
      if (this.#backlog === backlog) this.#backlog = undefined;
    });
  }

  /** Waits until every line so far has had its effect. */
  async catchUp(progress: Progress): Promise<void> {
    if (this.#backlog) await progress.race(this.#backlog);
  }

  #apply(line: Line, failure?: Failure): void {
    if (line.type === "leaving") {
      this.#start(line.frame, line.url, line.isSure, line.isSure ? LEAVING_PATIENCE_MS : INTENT_PATIENCE_MS);
    }
    if (line.type === "state") this.events.emit("loadState", { frameId: line.frame, state: line.state });
    if (line.type === "moved" || line.type === "commit") {
      const [frameId, url] = [line.frame, failure?.url ?? line.url];
      const sameDocument = line.type === "moved";
      if (!sameDocument) this.#end(frameId);
      else if (this.#pending.get(frameId)?.isSure === false) this.drop(frameId);
      if (!sameDocument && frameId === MAIN_FRAME) {
        this.#landed = { count: this.#landed.count + 1, failure, commit: line };
        this.#hasAbandonedLoad = false;
      }
      this.isProfileEmpty &&= !url.startsWith("http");
      this.#moves++;
      const error = failure && errorOf(failure).message;
      this.events.emit("navigated", { frameId, url, sameDocument, error });
      this.events.emit("framesChanged", undefined);
    }
    this.#changes.notify();
  }

  #start(frameId: string, url: string, isSure: boolean, patienceMs?: number): void {
    const earlier = this.#pending.get(frameId);
    if (earlier?.isSure) return void (earlier.url ||= url);
    clearTimeout(earlier?.timer);
    const timer = patienceMs ? setTimeout(() => this.drop(frameId), patienceMs) : undefined;
    const pending = { isSure, timer, url: url || (earlier?.url ?? "") };
    this.#pending.set(frameId, pending);
    if (!earlier || url) this.events.emit("navigationStarted", { frameId, url: url || "the next page" });
    if (frameId !== MAIN_FRAME) return;
    this.channel().isUnsettled = true;
    this.#watchForDownload(pending, () => this.#pending.get(frameId) === pending);
  }

  #end(frameId: string): boolean {
    clearTimeout(this.#pending.get(frameId)?.timer);
    if (frameId === MAIN_FRAME) this.channel().isUnsettled = false;
    return this.#pending.delete(frameId);
  }

  drop(frameId: string): void {
    if (!this.#end(frameId)) return;
    if (frameId === MAIN_FRAME) this.#drops++;
    this.events.emit("navigationDropped", { frameId });
    this.#changes.notify();
  }

  /** A navigation that turns into a download never commits, and the page is not told. */
  async #watchForDownload(asked: { url: string }, isPending: () => boolean): Promise<void> {
    await attemptWithin(LEAVING_PATIENCE_MS, async (progress) => {
      await progress.sleep(DOWNLOAD_CHECK_MS);
      while (isPending()) {
        const found = await this.channel().surface
          .request(progress, "browser.download.wait", { timeout_ms: DOWNLOAD_CHECK_MS }, downloadResult)
          .catch((error) => hasCode(error, "timeout") ? undefined : Promise.reject(error));
        if (!found) continue;
        const { download_id: id = crypto.randomUUID(), filename = "" } = found.download;
        if (this.#downloadIds.has(id)) continue;
        this.#downloadIds.add(id);
        this.events.emit("download", {
          // cmux does not say where it came from.
          url: (this.#pending.get(MAIN_FRAME) ?? asked).url,
          filename,
          body: Promise.resolve({ missing: "lost", reason: describeLimit("serverDownloads") }),
        });
        if (isPending()) this.drop(MAIN_FRAME);
      }
    });
  }

  /** Waits for the document that `begin` asks for. */
  async load(progress: Progress, url: string, begin: () => Promise<unknown>): Promise<void> {
    await this.catchUp(progress);
    this.#end(MAIN_FRAME);
    const [{ count }, drops, isFirstPage] = [this.#landed, this.#drops, this.isProfileEmpty];
    const hasLanded = () => this.#landed.count > count;
    this.#hasVisitedBlank ||= url.startsWith("about:");
    this.#start(MAIN_FRAME, url, true);
    try {
      await begin();
      await progress.until(this.#changes, () => hasLanded() || this.#drops > drops);
    } catch (error) {
      this.#hasAbandonedLoad = progress.signal.aborted && !hasLanded();
      if (hasCode(error, "navigation_failed")) {
        // Its error page must not be taken for the next navigation's document.
        await attemptWithin(PROBE_PATIENCE_MS, (patience) => patience.until(this.#changes, hasLanded), progress.signal);
        await this.catchUp(progress);
      }
      this.drop(MAIN_FRAME);
      if (hasCode(error, "stale_state")) throw new TabspecError(PAGE_REPLACED, { cause: error });
      throw hasCode(error, "navigation_failed", "navigation_cancelled")
        ? loadFailure((hasLanded() && this.#landed.failure?.cause) || error.message, url)
        : error;
    }
    if (!hasLanded()) {
      throw new TabspecError("it is a download, not a page", {
        next: "Click a link to it, then await tab.waitForDownload()",
      });
    }
    if (this.#landed.failure) throw errorOf({ ...this.#landed.failure, url });
    if (isStandIn(this.#landed.commit!, url, isFirstPage)) throw new TabspecError(PAGE_REPLACED);
  }

  #send(progress: Progress, method: string, params: object = {}): Promise<unknown> {
    // Newer cmux stops waiting after a while. The load goes on, and so do we.
    return this.channel().surface.request(progress, method, params, anyResult)
      .catch((error) => hasCode(error, "navigation_timeout") || Promise.reject(error));
  }

  async goTo(progress: Progress, url: URL): Promise<void> {
    // cmux would take about:blank for a search, and reload the page for a fragment that it is already at.
    const assign = () => this.channel().runInAgent(progress, `(location.assign(${JSON.stringify(url.href)}), "")`);
    const isFragment = url.href.includes("#") && url.href.split("#")[0] === this.#url.split("#")[0];
    if (isFragment && !this.#landed.failure) return void await assign();
    if (!url.protocol.startsWith("http")) return this.load(progress, url.href, () => assign().catch(() => {}));

    const mayPrompt = url.protocol === "http:" && !ALLOWED_PLAIN_HOSTS.test(url.hostname);
    const prompted = new TabspecError(
      `nothing has loaded, and cmux asks before it opens plain http from ${url.hostname}`,
      {
        next: "Use https, or add the host to the allowed HTTP hosts in cmux's Settings",
      },
    );
    const timer = mayPrompt ? setTimeout(() => progress.abort(prompted), PROMPT_PATIENCE_MS) : undefined;
    await this.load(progress, url.href, () => this.#send(progress, "browser.navigate", { url: url.href })).finally(() =>
      clearTimeout(timer)
    );
  }

  reload(progress: Progress): Promise<void> {
    return this.load(progress, this.#url, () => this.#send(progress, "browser.reload"));
  }

  async traverse(progress: Progress, direction: "back" | "forward"): Promise<void> {
    const [moves, { count }] = [this.#moves, this.#landed];
    const hasMoved = () => this.#moves > moves;
    this.channel().isUnsettled = true;
    try {
      await this.#send(progress, `browser.${direction}`);
      // cmux says ok when there is no such entry, so silence is the only sign.
      const hasBegun = () => hasMoved() || this.#pending.has(MAIN_FRAME);
      await attemptWithin(HISTORY_PATIENCE_MS, (patience) => patience.until(this.#changes, hasBegun), progress.signal);
      await this.catchUp(progress);
      await progress.until(this.#changes, () => !this.#pending.has(MAIN_FRAME));
    } finally {
      this.channel().isUnsettled = this.#pending.has(MAIN_FRAME);
    }
    // The blank page that a surface starts on is ours, not the script's.
    const isOurs = hasMoved() && direction === "back" && this.#url === BLANK && !this.#hasVisitedBlank;
    if (isOurs) await this.traverse(progress, "forward");
    if (isOurs || !hasMoved()) {
      throw new TabspecError(`the history has no ${direction === "back" ? "earlier" : "later"} page`);
    }
    const { failure } = this.#landed;
    if (this.#landed.count > count && failure) throw errorOf(failure);
  }

  /** Ends a load of the main frame that has not brought its document yet. */
  async stopLoading(progress: Progress): Promise<void> {
    if (!this.#hasAbandonedLoad && !this.#pending.has(MAIN_FRAME)) return;
    this.#hasAbandonedLoad = false;
    this.drop(MAIN_FRAME);
    await this.channel().runInAgent(progress, '(stop(), "")');
  }

  stop(): void {
    for (const frameId of this.#pending.keys()) this.#end(frameId);
  }
}
