import type { CDPSession, Protocol } from "puppeteer-core";
import { Changes, type Emitter } from "../../base/emitter.ts";
import type { DriverEvents, FrameInfo } from "../../tab/driver.ts";

/** A navigation that the page asked for but the browser has not begun by then was not one, as with `mailto:`. */
const START_PATIENCE_MS = 1000;

interface Frame extends FrameInfo {
  /** Where its document is. With site isolation, a frame from another site has a session of its own. */
  session: CDPSession;
  /** The loader of the current document. */
  loaderId?: string;
  /** Why the current document is an error page. */
  error?: string;
  /** Whether the browser has yet to say that the current document has stopped loading. */
  isLoading?: boolean;
  pending?: {
    timer?: ReturnType<typeof setTimeout>;
    loaderId?: string;
    isAborted?: boolean;
    /** A stop came that may have been the old document's. */
    mayHaveStopped?: boolean;
  };
}

/** Keeps the frame tree, and turns the Page domain's events into navigation events. */
export class FrameTracker {
  readonly changes: Changes = new Changes();
  readonly main: Frame;
  /** Counts the main frame's navigations that ended without a document. */
  drops = 0;
  /** Counts the navigations of all frames that ended with a new URL or document. */
  commitCount = 0;
  readonly #frames = new Map<string, Frame>();
  readonly #events: Emitter<DriverEvents>;
  readonly #failures = new Map<string, string>();

  constructor(session: CDPSession, mainId: string, events: Emitter<DriverEvents>) {
    this.#events = events;
    this.#frames.set(mainId, this.main = { id: mainId, name: "", url: "about:blank", session });
    this.watch(session);
  }

  /** Follows the frames of the page's process, or of another one. */
  watch(session: CDPSession): void {
    const events = this.#events;
    session.on("Page.frameAttached", ({ frameId, parentFrameId }) => {
      if (this.#frames.has(frameId)) return;
      this.#frames.set(frameId, { id: frameId, parentId: parentFrameId, name: "", url: "about:blank", session });
      this.#changed();
    });
    session.on("Page.frameDetached", ({ frameId, reason }) => {
      // It has only moved to another process.
      if (reason === "swap") return;
      this.#remove(frameId);
      this.#changed();
    });
    session.on("Page.frameRequestedNavigation", ({ frameId, url, disposition }) => {
      if (disposition === "currentTab") this.#start(frameId, url);
    });
    session.on("Page.frameStartedNavigating", ({ frameId, url, navigationType, loaderId }) => {
      if (!/samedocument$/i.test(navigationType)) this.#start(frameId, url, loaderId);
    });
    session.on("Network.requestWillBeSent", ({ frameId, request, requestId, loaderId, type }) => {
      if (frameId && type === "Document" && requestId === loaderId) this.#start(frameId, request.url, loaderId);
    });
    session.on("Network.loadingFailed", ({ requestId, type, errorText }) => {
      if (type !== "Document") return;
      this.#failures.set(requestId, errorText);
      const frame = [...this.#frames.values()].find(({ pending }) => pending?.loaderId === requestId);
      if (!frame?.pending || !errorText.includes("ABORTED")) return;
      frame.pending.isAborted = true;
      if (frame.pending.mayHaveStopped) this.drop(frame.id);
    });
    session.on("Page.frameNavigated", ({ frame }) => this.#commit(session, frame));
    session.on("Page.navigatedWithinDocument", ({ frameId, url }) => {
      const frame = this.#frames.get(frameId);
      if (!frame) return;
      if (frame.pending?.timer !== undefined) this.drop(frameId);
      frame.url = url;
      this.commitCount++;
      events.emit("navigated", { frameId, url, sameDocument: true });
      this.#changed();
    });
    session.on("Page.lifecycleEvent", ({ frameId, loaderId, name }) => {
      if (loaderId !== this.#frames.get(frameId)?.loaderId) return;
      if (name === "DOMContentLoaded") events.emit("loadState", { frameId, state: "domcontentloaded" });
      if (name === "load") events.emit("loadState", { frameId, state: "load" });
    });
    session.on("Page.frameStoppedLoading", ({ frameId }) => {
      this.#onStop(frameId);
      // After window.stop() or a lost connection, no load event comes. Only the first is the page's own choice.
      const failure = this.#failures.get(this.#frames.get(frameId)?.loaderId ?? "");
      events.emit("loadState", { frameId, state: "load", error: failure?.includes("ABORTED") ? undefined : failure });
    });
  }

  has(frameId: string): boolean {
    return this.#frames.has(frameId);
  }

  get(frameId: string): Readonly<Frame> | undefined {
    return this.#frames.get(frameId);
  }

  sessionOf(frameId: string): CDPSession {
    return (this.#frames.get(frameId) ?? this.main).session;
  }

  /** Those of the processes that hold frames now. */
  get sessions(): Set<CDPSession> {
    return new Set([...this.#frames.values()].map(({ session }) => session));
  }

  list(parentId?: string): FrameInfo[] {
    if (this.#frames.size === 1 && !parentId) return [this.main];
    const children = [...this.#frames.values()].filter((frame) => frame.parentId === parentId);
    return children.flatMap((frame) => [frame, ...this.list(frame.id)]);
  }

  /** Ends a frame's navigation, if it has one, without a new document. */
  drop(frameId: string): void {
    const frame = this.#frames.get(frameId);
    if (!frame?.pending) return;
    clearTimeout(frame.pending.timer);
    frame.pending = undefined;
    if (frame === this.main) this.drops++;
    this.#events.emit("navigationDropped", { frameId });
    this.changes.notify();
  }

  #onStop(frameId: string): void {
    const frame = this.#frames.get(frameId);
    if (!frame) return;
    const { pending, isLoading } = frame;
    frame.isLoading = false;
    // One that has only been asked for is not what stopped.
    if (!pending?.loaderId) return;
    // The old document's stop can overtake a navigation that began straight after its load event.
    if (isLoading && !pending.isAborted) pending.mayHaveStopped = true;
    else this.drop(frameId);
  }

  /** @param loaderId Absent while the navigation has only been asked for. */
  #start(frameId: string, url: string, loaderId?: string): void {
    const frame = this.#frames.get(frameId);
    if (!frame || (frame.pending && !loaderId)) return;
    clearTimeout(frame.pending?.timer);
    if (!loaderId) frame.pending = { timer: setTimeout(() => this.drop(frameId), START_PATIENCE_MS) };
    else if (frame.pending?.loaderId !== loaderId) frame.pending = { loaderId };
    this.#events.emit("navigationStarted", { frameId, url });
  }

  #commit(
    session: CDPSession,
    { id, parentId, name, url, urlFragment, unreachableUrl, loaderId }: Protocol.Page.Frame,
  ): void {
    const frame = this.#frames.get(id) ?? { id, parentId, name: "", url, session };
    this.#frames.set(id, frame);
    for (const child of this.list(id)) this.#remove(child.id);
    clearTimeout(frame.pending?.timer);
    const failure = this.#failures.get(loaderId) ?? "net::ERR_FAILED";
    // Full Chromium draws a page of its own for an error status with an empty body, but the server did answer.
    const error = unreachableUrl && !failure.includes("HTTP_RESPONSE_CODE") ? failure : undefined;
    Object.assign(frame, {
      session,
      name: name ?? "",
      url: unreachableUrl ?? url + (urlFragment ?? ""),
      loaderId,
      error,
      isLoading: true,
      pending: undefined,
    });
    this.commitCount++;
    this.#events.emit("navigated", { frameId: id, url: frame.url, sameDocument: false, error });
    this.#changed();
  }

  #remove(frameId: string): void {
    if (frameId === this.main.id) return;
    for (const { id } of [...this.list(frameId), { id: frameId }]) {
      clearTimeout(this.#frames.get(id)?.pending?.timer);
      this.#frames.delete(id);
    }
  }

  #changed(): void {
    this.#events.emit("framesChanged", undefined);
    this.changes.notify();
  }
}
