import { Emitter } from "../base/emitter.ts";
import { TabspecError } from "../base/errors.ts";
import { attemptWithin, type Progress } from "../base/progress.ts";
import type { Dialog, DialogAnswer } from "../page/dialog_policy.ts";
import { type ActionClock, Arrivals } from "./arrivals.ts";
import { type Download, type Driver, type DriverEvents, FrameGoneError, type FrameInfo } from "./driver.ts";
import { Elements } from "./elements.ts";
import { Frame } from "./frame.ts";
import { Keyboard } from "./keyboard.ts";
import { Loading } from "./loading.ts";
import { Mouse } from "./mouse.ts";
import { Navigation } from "./navigation.ts";
import { Overlays } from "./overlays.ts";
import { PageLink } from "./page_link.ts";
import { RequestLog } from "./request_log.ts";
import { Selections } from "./selections.ts";
import { LatestSnapshots } from "./snapshot_changes.ts";
import { Traffic } from "./traffic.ts";

/** A page that takes longer than this to answer is stuck. */
const SIGN_OF_LIFE_MS = 900;

export type AnsweredDialog = Dialog & DialogAnswer;

/** Runs pieces of work one after another. */
class Turns {
  #last: Promise<unknown> = Promise.resolve();

  take<T>(progress: Progress, work: () => Promise<T>): Promise<T> {
    const done = this.#last.then(() => {
      progress.signal.throwIfAborted();
      return work();
    });
    this.#last = done.catch(() => {});
    return progress.race(done);
  }
}

/** One tab of any driver: its state, and the parts that actions, reads and waits are built from. */
export class Tab implements AsyncDisposable {
  readonly events: Emitter<{ popup: Tab; dialogClosed: Dialog }> = new Emitter();
  readonly link: PageLink;
  readonly elements: Elements;
  readonly selections: Selections;
  readonly overlays: Overlays;
  readonly traffic: Traffic;
  readonly navigation: Navigation;
  readonly loading: Loading;
  readonly requests: RequestLog;
  readonly keyboard: Keyboard = new Keyboard();
  readonly mouse: Mouse = new Mouse(this.keyboard);
  readonly popups: Arrivals<Tab>;
  readonly downloads: Arrivals<Download>;
  readonly dialogs: Arrivals<AnsweredDialog>;
  readonly consoleLines: Arrivals<DriverEvents["console"]>;
  readonly pageErrors: Arrivals<DriverEvents["pageError"]>;
  /** How many console lines and page errors there were when the main frame got its document. */
  beforeDocument = { consoleLines: 0, pageErrors: 0 };
  /** A call has been made on it. */
  isUsed = false;
  hasCrashed = false;
  /** There is one focus and one pointer, so a check and its input must not be split by another's. */
  readonly inputTurns: Turns = new Turns();
  /** There is one count of refs. */
  readonly refTurns: Turns = new Turns();
  readonly latestSnapshots: LatestSnapshots = new LatestSnapshots();
  /** A capture may scroll or resize the page. */
  readonly captureTurns: Turns = new Turns();
  /** The latest picture of the whole viewport, and when it was taken. */
  latestView: { png: Uint8Array; at: number } | undefined;
  #stuckAt = -Infinity;
  readonly #closed = new AbortController();
  /** Those that have been asked for, and are still there. */
  readonly #frames = new Map<string, Frame>();

  constructor(readonly driver: Driver, readonly clock: ActionClock, readonly opener?: Tab) {
    this.link = new PageLink(driver);
    this.elements = new Elements(driver, this.link);
    this.selections = new Selections(driver, this.elements);
    this.overlays = new Overlays(this.elements);
    this.traffic = new Traffic(driver, clock);
    this.navigation = new Navigation(driver, this.traffic, clock);
    this.loading = new Loading(this.navigation, this.traffic);
    this.requests = new RequestLog(driver, clock);
    this.popups = new Arrivals(clock);
    this.downloads = new Arrivals(clock);
    this.dialogs = new Arrivals(clock);
    this.consoleLines = new Arrivals(clock);
    this.pageErrors = new Arrivals(clock);

    driver.events.on("popup", (popupDriver) => {
      const popup = new Tab(popupDriver, clock, this);
      this.events.emit("popup", popup);
      this.popups.add(popup);
    });
    driver.events.on("download", (download) => this.downloads.add(download));
    driver.events.on("console", (line) => this.consoleLines.add(line));
    driver.events.on("dialog", ({ dialog, answer }) => answer.then(() => this.events.emit("dialogClosed", dialog)));
    driver.events.on("pageError", (error) => this.pageErrors.add(error));
    driver.events.on("dialog", async ({ dialog, answer }) => {
      const arrival = this.dialogs.begin({ ...dialog, accepted: false });
      Object.assign(arrival.item, await answer);
      this.dialogs.ready(arrival);
    });
    driver.events.on("navigated", ({ frameId, sameDocument }) => {
      if (sameDocument || frameId !== this.mainFrame.id) return;
      this.beforeDocument = { consoleLines: this.consoleLines.all.length, pageErrors: this.pageErrors.all.length };
    });
    driver.events.on("framesChanged", () => this.#dropDetachedFrames());
    driver.events.on("closed", ({ reason, crashed }) => {
      this.hasCrashed = crashed;
      this.end(new TabspecError(reason));
    });
  }

  frame(id: string): Frame {
    if (!this.#frames.has(id)) this.#frames.set(id, new Frame(id));
    return this.#frames.get(id)!;
  }

  #dropDetachedFrames(): void {
    for (const [id, frame] of this.#frames) {
      if (this.driver.frames().some((attached) => attached.id === id)) continue;
      frame.end(new FrameGoneError());
      this.#frames.delete(id);
    }
  }

  /** Notes that the tab is gone, as when its context has taken it along. */
  end(cause: TabspecError): void {
    this.#closed.abort(cause);
    for (const frame of this.#frames.values()) frame.end(cause);
    this.#frames.clear();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.driver[Symbol.asyncDispose]();
  }

  /** Aborted, with the cause, once the tab is gone. */
  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** A page that was just found stuck is not asked again, since each asking costs the full wait. */
  get #isKnownStuck(): boolean {
    return performance.now() - this.#stuckAt < SIGN_OF_LIFE_MS;
  }

  async isResponsive(): Promise<boolean> {
    if (this.#isKnownStuck) return false;
    const answer = await attemptWithin(
      SIGN_OF_LIFE_MS,
      (progress) =>
        this.driver.evaluate(progress, { frameId: this.mainFrame.id, world: "agent", expression: '""' }).catch(() => {
          progress.signal.throwIfAborted();
          return "";
        }),
    );
    if (answer === undefined) this.#stuckAt = performance.now();
    return answer !== undefined;
  }

  async interruptPage(progress: Progress): Promise<void> {
    await this.driver.interruptPage?.(progress);
    this.#stuckAt = -Infinity;
  }

  /** Waits until what the page has begun, and can finish, has been heard of and is finished. */
  async settle(progress: Progress): Promise<void> {
    if (this.#isKnownStuck) return;
    await this.driver.refresh(progress);
    await this.traffic.waitUntilDone(progress);
    await progress.race(Promise.all(this.downloads.all.map(({ item }) => item.body)));
  }

  get mainFrame(): FrameInfo {
    return this.driver.frames()[0]!;
  }
}
