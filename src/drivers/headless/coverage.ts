/**
 * Which functions a context's pages ran.
 *
 * V8 counts for a whole process, and keeps the counts of documents that have gone. But they are lost without a word when
 * a tab moves to another process, and when any session of the same process starts or stops counting. So a marker is run
 * in each document, and a document's counts are believed only if its marker is among them.
 */
import type { CDPSession, Protocol } from "puppeteer-core";
import { assetText } from "../../base/assets.ts";
import { attemptWithin } from "../../base/progress.ts";
import { SOURCE_BINDING } from "../../page/protocol.ts";
import type { Coverage } from "../../tab/driver.ts";

const TAKE_PATIENCE_MS = 5000;
const MAX_READ_CHARS = 16 * 1024 * 1024;
const HEARS_OF_LEAVING = `length > 0 || [window, document].some((target) =>
  Object.keys(getEventListeners(target)).some((type) => /^(pagehide|unload|visibilitychange|freeze|blur)$/.test(type)))`;
const ignore = () => {};

/** A stay of one document, with the frames that share its session. */
interface Visit {
  /** All of these must be among the counts. */
  markers: string[];
  scripts: Set<string>;
}

interface Page {
  /** Whether it started the counting in its process, and has yet to hand it in. */
  isCounting: boolean;
  visits: Visit[];
}

const withoutFragment = (url: string) => url.split("#")[0]!;

export class CoverageRecorder {
  readonly #pages = new Map<CDPSession, Page>();
  /** By URL. */
  readonly #counted = new Map<string, { lengths: Set<number>; ran: Set<number> }>();
  /** Scripts that also ran where nothing is counted. */
  readonly #uncounted = new Set<string>();
  readonly #readSources = new Set<string>();
  #readChars = 0;
  #markerCount = 0;
  #isVoid = false;

  /**
   * For a tab, or a frame in a process of its own, that has run nothing yet.
   *
   * @param sharesProcess With its opener, whose counts would be cleared by another start.
   */
  watchPage(session: CDPSession, targetId: string, sharesProcess: boolean): void {
    const page: Page = { isCounting: !sharesProcess, visits: [{ markers: [], scripts: new Set() }] };
    this.#pages.set(session, page);
    session.on("Page.frameNavigated", ({ frame }) => frame.id === targetId && this.#beginVisit(session, page));
    session.on("Network.requestWillBeSent", ({ request }) => page.visits.at(-1)!.scripts.add(request.url));
    session.on("Runtime.bindingCalled", ({ name, payload }) => name === SOURCE_BINDING && this.#onRead(payload));
    const source = `${assetText("page_source_watch.js")}()`;
    const started = [
      session.send("Runtime.enable"),
      session.send("Runtime.addBinding", { name: SOURCE_BINDING }),
      session.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately: true }),
      ...sharesProcess ? [] : [
        session.send("Profiler.enable"),
        // To count calls would switch the optimizer off.
        session.send("Profiler.startPreciseCoverage", { callCount: false, detailed: false }),
      ],
    ];
    this.#mark(session, page);
    Promise.all(started).catch(() => this.#isVoid = true);
  }

  watchWorker(session: CDPSession, { type, url }: Protocol.Target.TargetInfo): void {
    // Of any other kind, we do not hear of all the scripts that it loads.
    if (type !== "worker" && type !== "shared_worker") this.#isVoid = true;
    this.#uncounted.add(withoutFragment(url));
    session.on("Network.requestWillBeSent", ({ request }) => this.#uncounted.add(request.url));
    session.on("Network.responseReceived", ({ response }) => this.#uncounted.add(withoutFragment(response.url)));
  }

  #onRead(text: string): void {
    if (this.#readSources.has(text) || /\{\s*\[native code\]\s*\}$/.test(text)) return;
    if ((this.#readChars += text.length) > MAX_READ_CHARS) this.#isVoid = true;
    else this.#readSources.add(text);
  }

  #beginVisit(session: CDPSession, page: Page): void {
    page.visits.push({ markers: [], scripts: new Set() });
    this.#mark(session, page);
  }

  #mark(session: CDPSession, { visits }: Page): void {
    const [visit, before] = [visits.at(-1)!, visits.at(-2)];
    const marker = `tabspec-marker-${this.#markerCount++}`;
    // It may reach the next document instead. Until that is ruled out, the earlier markers must show that nothing broke.
    visit.markers = [...before?.markers ?? [], marker];
    session.send("Runtime.evaluate", { expression: `//# sourceURL=${marker}`, silent: true })
      .then(() => visits.at(-1) === visit && (visit.markers = [marker]), ignore);
  }

  /** Takes the counts of a tab that is about to be closed, since its process may go with it. */
  async beforeClose(session: CDPSession): Promise<void> {
    const page = this.#pages.get(session);
    if (!page?.isCounting) return;
    const question = { expression: HEARS_OF_LEAVING, includeCommandLineAPI: true, silent: true };
    const answer = await attemptWithin(TAKE_PATIENCE_MS, () => session.send("Runtime.evaluate", question));
    // What its handlers do as it goes cannot be seen any more.
    if (answer?.result.value !== false) page.visits.at(-1)!.scripts.forEach((url) => this.#uncounted.add(url));
    const others = [...this.#pages].filter(([other]) => other !== session && !other.detached)
      .flatMap(([, { visits }]) => visits.at(-1)!.markers).filter((marker) => !this.#counted.has(marker));
    await this.#takeFrom(session, page);
    // They live on in its process, where the counting now stops.
    if (others.some((marker) => this.#counted.has(marker))) this.#isVoid = true;
  }

  async #takeFrom(session: CDPSession, page: Page): Promise<void> {
    if (!page.isCounting) return;
    page.isCounting = false;
    const taken = await attemptWithin(TAKE_PATIENCE_MS, () => session.send("Profiler.takePreciseCoverage"));
    for (const { url, functions } of taken?.result ?? []) {
      if (!url) continue;
      const counts = this.#counted.get(withoutFragment(url)) ?? { lengths: new Set(), ran: new Set() };
      for (const { functionName, ranges } of functions) {
        const { startOffset, endOffset, count } = ranges[0]!;
        if (!count) continue;
        const isTopLevel = !startOffset && !functionName;
        (isTopLevel ? counts.lengths : counts.ran).add(endOffset);
        this.#counted.set(withoutFragment(url), counts);
      }
    }
  }

  /** Ends the counting. */
  async take(): Promise<Coverage> {
    await Promise.all([...this.#pages].map(([session, page]) => this.#takeFrom(session, page)));
    const lost = [...this.#pages.values()].flatMap(({ visits }) => visits)
      .filter(({ markers }) => !markers.every((marker) => this.#counted.has(marker)))
      .flatMap(({ scripts }) => [...scripts]).filter((url) => this.#counted.has(url));
    // Another page may have cleared the counts at any time, also between a document's start and its marker.
    const isVoid = this.#isVoid || (this.#pages.size > 1 && lost.length > 0);
    const uncounted = new Set([...this.#uncounted, ...lost]);
    const scripts = [...this.#counted]
      .filter(([url, { lengths }]) =>
        !isVoid && /^(https?|file):/.test(url) && lengths.size === 1 && !uncounted.has(url)
      )
      .map(([url, { lengths, ran }]) => ({ url, length: [...lengths][0]!, ran: [...ran].sort((a, b) => a - b) }));
    return { scripts, readSources: [...this.#readSources] };
  }
}
