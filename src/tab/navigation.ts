import { Changes, Emitter } from "../base/emitter.ts";
import { TabspecError } from "../base/errors.ts";
import { attemptWithin, type Progress } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import { type ActionClock, Arrivals, type Wait } from "./arrivals.ts";
import { describeLimit } from "./capabilities.ts";
import { controlOf } from "./control.ts";
import { type Driver, type DriverEvents, type Exchange, FrameGoneError } from "./driver.ts";
import { cutOffFailure } from "./load_failure.ts";
import type { Traffic } from "./traffic.ts";

export const LOAD_STATES = [
  "commit",
  "domcontentloaded",
  "load",
  "networkidle",
  "networkidle0",
  "networkidle2",
] as const;
export type LoadState = typeof LOAD_STATES[number];

/** How long an action that led to a new document waits for it to be parsed, before it lets the script go on. */
const PARSE_PATIENCE_MS = 3000;
/** How long after an action a call may come, and still be the script's answer to that action's end. */
const REACTION_MS = 100;

type Commit = DriverEvents["navigated"];

/** Follows a tab's frames from document to document. */
export class Navigation {
  /** Each comes once for a document, with its frame. A driver may say so more often. */
  readonly events: Emitter<{ domcontentloaded: string; load: string }> = new Emitter();
  readonly #driver: Driver;
  readonly #traffic: Traffic;
  readonly #commits: Arrivals<Commit>;
  readonly #changes = new Changes();
  /** The URL that each navigating frame is fetching. */
  readonly #pending = new Map<string, string>();
  readonly #unparsed = new Set<string>();
  readonly #unloaded = new Set<string>();
  /** The frames whose parsing an action did not wait for. */
  #owed: string[] = [];
  /** The events of the page that such an action led to, which came before the script could wait for them. */
  #unheard: { names: ("domcontentloaded" | "load")[]; until: number } | undefined;
  /** Why a frame has only part of its document. */
  readonly #cutOff = new Map<string, string>();

  constructor(driver: Driver, traffic: Traffic, clock: ActionClock) {
    this.#driver = driver;
    this.#traffic = traffic;
    this.#commits = new Arrivals(clock);
    const on = <Name extends keyof DriverEvents>(name: Name, update: (event: DriverEvents[Name]) => unknown) =>
      driver.events.on(name, (event) => {
        update(event);
        this.#changes.notify();
      });

    on("navigationStarted", ({ frameId, url }) => this.#pending.set(frameId, url));
    on("navigationDropped", ({ frameId }) => this.#pending.delete(frameId));
    on("navigated", (commit) => {
      if (!commit.sameDocument) {
        this.#pending.delete(commit.frameId);
        this.#cutOff.delete(commit.frameId);
        this.#owed = this.#owed.filter((id) => id !== commit.frameId);
        this.#unparsed.add(commit.frameId);
        this.#unloaded.add(commit.frameId);
      }
      this.#commits.add(commit);
    });
    on("loadState", ({ frameId, state, error }) => {
      // An error page has its error too, but is parsed to its end.
      const isParsed = this.#unparsed.delete(frameId);
      if (isParsed && error) this.#cutOff.set(frameId, error);
      if (isParsed) this.#announce("domcontentloaded", frameId);
      if (state === "load" && this.#unloaded.delete(frameId)) this.#announce("load", frameId);
    });
    on("framesChanged", () => {
      const present = new Set(driver.frames().map(({ id }) => id));
      for (const ids of [this.#pending, this.#unparsed, this.#unloaded, this.#cutOff]) {
        for (const id of ids.keys()) if (!present.has(id)) ids.delete(id);
      }
    });
    on("closed", () => [this.#pending, this.#unparsed].forEach((ids) => ids.clear()));
  }

  #announce(name: "domcontentloaded" | "load", frameId: string): void {
    if (frameId === this.#mainId && !this.events.has(name)) this.#unheard?.names.push(name);
    this.events.emit(name, frameId);
  }

  /** Only the first call after an action can hear what it has just missed. */
  announceUnheard(): void {
    const { names = [], until = 0 } = this.#unheard ?? {};
    this.#unheard = undefined;
    if (performance.now() < until) { for (const name of names) this.events.emit(name, this.#mainId); }
  }

  get #mainId(): string {
    return this.#driver.frames()[0]!.id;
  }

  /** The URLs of the documents that its frames have had. */
  get visited(): string[] {
    return this.#commits.all.map(({ item }) => item.url);
  }

  /** The URL that the main frame is on its way to, if any. */
  get destination(): string | undefined {
    return this.#pending.get(this.#mainId);
  }

  /** The first state that the main frame's document has yet to reach. */
  get awaitedState(): "domcontentloaded" | "load" | undefined {
    if (this.#unparsed.has(this.#mainId)) return "domcontentloaded";
    return this.#unloaded.has(this.#mainId) ? "load" : undefined;
  }

  /** @returns The response that brought the document, if there was one. */
  async go(
    progress: Progress,
    to: Parameters<Driver["navigate"]>[1],
    state: LoadState,
    { frameId = this.#mainId, referer }: { frameId?: string; referer?: string } = {},
  ): Promise<Exchange | undefined> {
    progress.obstacle = {
      reason: "the server has not answered",
      next: "Check that the server is running and responsive",
    };
    const { documents } = this.#traffic;
    const [earlier, previous] = [this.#commits.all.length, documents.get(frameId)];
    if (to instanceof URL && (referer || frameId !== this.#mainId)) {
      await controlOf(this.#driver).navigateFrame(progress, frameId, to, referer);
    } else await this.#driver.navigate(progress, to);
    // This call has waited for it, so a later wait must mean another.
    this.#commits.all.slice(earlier).find(({ item }) => item.frameId === frameId)?.claims.add("goto");
    await this.waitForState(progress, frameId, state);
    return documents.get(frameId) === previous ? undefined : documents.get(frameId);
  }

  async waitForState(progress: Progress, frameId: string, state: LoadState): Promise<void> {
    // Whoever waits for this page will not also wait for its events.
    this.#unheard = undefined;
    if (state === "commit") return;
    progress.obstacle = {
      reason: `the page has not reached "${state}"`,
      next: 'If the page is usable before that, pass { waitUntil: "domcontentloaded" } or "commit"',
    };
    try {
      const unfinished = state === "domcontentloaded" ? this.#unparsed : this.#unloaded;
      await progress.until(this.#changes, () => !unfinished.has(frameId) && !this.#pending.has(frameId));
      if (state.startsWith("networkidle")) {
        await this.#traffic.waitUntilIdle(progress, state === "networkidle2" ? 2 : 0);
      }
    } catch (error) {
      this.#traffic.logPending(progress);
      if (this.#unparsed.has(frameId) && this.#driver.lacks.has("cutOffDocuments")) {
        progress.log(`only part of the document has been read, and ${describeLimit("cutOffDocuments")}`);
      }
      throw error;
    }
    // A frame that is being removed stops loading first.
    const isThere = () => this.#driver.frames().some(({ id }) => id === frameId);
    if (frameId !== this.#mainId && isThere()) await this.#driver.refresh(progress);
    if (!isThere()) throw new FrameGoneError();
    if (this.#cutOff.has(frameId)) throw cutOffFailure(this.#cutOff.get(frameId)!);
  }

  async waitForNext(
    progress: Progress,
    frameId: string,
    state: LoadState,
    wait: Wait<Commit>,
  ): Promise<Exchange | undefined> {
    progress.obstacle = {
      reason: "the page has not navigated",
      next: "If the page changes in place, wait for an element or a response instead. goto() has already waited",
    };
    const commit = await this.#commits.wait(progress, {
      ...wait,
      matches: (commit) => commit.frameId === frameId && (wait.matches?.(commit) ?? true),
    });
    if (commit.error) throw new TabspecError(`${commit.url} did not load: ${commit.error}`);
    await this.waitForState(progress, frameId, state);
    return commit.sameDocument ? undefined : this.#traffic.documents.get(frameId);
  }

  /** Waits until the frame's URL passes `test`, and its document has been parsed. */
  async waitForUrl(
    progress: Progress,
    frameId: string,
    test: (url: string) => boolean | Promise<boolean>,
  ): Promise<string> {
    while (true) {
      const changed = this.#changes.next();
      const url = this.#driver.frames().find(({ id }) => id === frameId)?.url ?? "";
      progress.obstacle = {
        reason: `the URL is still ${clip(url, 200)}`,
        next: "Check the step that should lead there",
      };
      if (await test(url)) {
        const { error } = this.#commits.all.findLast(({ item }) => item.frameId === frameId)?.item ?? {};
        if (error) throw new TabspecError(`${url} did not load: ${error}`);
        await this.#allowParsing(progress, [frameId]);
        return url;
      }
      await progress.race(changed);
    }
  }

  /**
   * Does `action`, then waits for any new document that it started in `frameId` or the main frame.
   *
   * @param onStart Called as soon as there is one.
   */
  async follow<T>(progress: Progress, frameId: string, action: () => Promise<T>, onStart: () => void): Promise<T> {
    const started = new Set<string>();
    const stop = this.#driver.events.on("navigationStarted", (event) => {
      if (event.frameId !== frameId && event.frameId !== this.#mainId) return;
      started.add(event.frameId);
      if (progress.endsAtCommit) this.#unheard = { names: [], until: 0 };
      progress.obstacle = {
        reason: `it was done, but ${clip(event.url, 200)} has not answered`,
        next: "Check that the server is running and responsive",
      };
      onStart();
    });
    let result: T;
    try {
      result = await action();
    } finally {
      stop();
    }
    if (started.size) {
      await progress.until(this.#changes, () => ![...started].some((id) => this.#pending.has(id)));
      if (this.#unheard) this.#unheard.until = performance.now() + REACTION_MS;
      if (progress.endsAtCommit) this.#owed = [...started];
      else await this.#allowParsing(progress, [...started]);
    }
    return result;
  }

  get isParsingOwed(): boolean {
    return this.#owed.some((id) => this.#unparsed.has(id));
  }

  async allowOwedParsing(progress: Progress): Promise<void> {
    await this.#allowParsing(progress, this.#owed);
    this.#owed = [];
  }

  /** Waits for a new window's page. One that has not begun to load after `patienceMs` is meant to be blank. */
  async waitForFirstPage(progress: Progress, patienceMs: number): Promise<void> {
    const hasBegun = () => this.destination !== undefined || this.#driver.frames()[0]!.url !== "about:blank";
    await attemptWithin(patienceMs, (patience) => patience.until(this.#changes, hasBegun), progress.signal);
    await progress.until(this.#changes, () => this.destination === undefined);
    await this.#allowParsing(progress, [this.#mainId]);
  }

  async #allowParsing(progress: Progress, frameIds: string[]): Promise<void> {
    const isParsed = () => !frameIds.some((id) => this.#unparsed.has(id));
    await attemptWithin(PARSE_PATIENCE_MS, (patience) => patience.until(this.#changes, isParsed), progress.signal);
  }
}
