/** Runs page operations on targets: enters frames, retries while the page says "not yet", and explains why. */
import { TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import type { OperationArgs, OperationResult, Operations } from "../page/operations.ts";
import type { Query } from "../page/protocol.ts";
import { leadingRef } from "../page/selector_syntax.ts";
import { DocumentGoneError, type Driver, FrameGoneError } from "./driver.ts";
import type { PageLink } from "./page_link.ts";
import { type ElementRef, legsOf, type Target } from "./target.ts";

/** A query together with the frame whose document it is for. */
export interface Located {
  frameId: string;
  query: Query;
}

/** The operations whose first argument is a query. */
type OnQuery = { [Name in keyof Operations]: OperationArgs<Name> extends [Query, ...unknown[]] ? Name : never }[
  keyof Operations
];
type AfterQuery<Name extends OnQuery> = OperationArgs<Name> extends [unknown, ...infer Rest] ? Rest : never;

/** Ends one attempt. The reason is already on the call's progress. */
export class Retry extends Error {}

export class Elements {
  readonly #driver: Driver;
  readonly #link: PageLink;
  /** The frame of each ref that has been handed out. Refs count from 1. */
  readonly #refFrames: string[] = [""];
  /** The frames in the order in which they came, and the main one again for each later document. */
  readonly #documents: string[] = [];
  readonly #owners = new Map<string, ElementRef>();

  constructor(driver: Driver, link: PageLink) {
    this.#driver = driver;
    this.#link = link;
    this.#countDocuments(driver);
  }

  get nextRef(): number {
    return this.#refFrames.length;
  }

  noteRefs(frameId: string, nextRef: number): void {
    while (this.#refFrames.length < nextRef) this.#refFrames.push(frameId);
  }

  /** Repeats `attempt` until it ends without a {@link Retry} and without its document going away. */
  async retry<T>(progress: Progress, attempt: (count: number) => Promise<T>, intervalMs?: number): Promise<T> {
    const { value } = await progress.poll(async (count) => {
      try {
        return { value: await attempt(count) };
      } catch (error) {
        if (error instanceof DocumentGoneError) progress.log("the page navigated");
        else if (!(error instanceof Retry)) throw error;
      }
    }, intervalMs);
    return value;
  }

  /** One attempt at an operation. @throws {Retry} */
  async once<Name extends keyof Operations>(
    progress: Progress,
    frameId: string,
    name: Name,
    ...args: OperationArgs<Name>
  ): Promise<OperationResult<Name>> {
    const outcome = await progress.finishing(this.#link.call(progress, frameId, name, ...args));
    progress.matches = outcome.matches ?? progress.matches;
    if (outcome.kind === "done") return outcome.value;
    if (outcome.found) {
      progress.log(`found ${outcome.found}${outcome.matches! > 1 ? `, the first of ${outcome.matches}` : ""}`);
    }
    if (outcome.kind === "refused") throw new TabspecError(outcome.reason, outcome);

    const query = args.find((arg): arg is Query => Array.isArray((arg as Query | undefined)?.steps));
    progress.log(outcome.reason);
    progress.obstacle = {
      reason: outcome.reason,
      next: outcome.next,
      diagnose: query && name !== "hasText" ? (later) => this.once(later, frameId, "diagnose", query) : undefined,
    };
    throw new Retry();
  }

  /** Retries an operation on a document. */
  inFrame<Name extends keyof Operations>(
    progress: Progress,
    frameId: string,
    name: Name,
    ...args: OperationArgs<Name>
  ): Promise<OperationResult<Name>> {
    return this.retry(progress, () => this.once(progress, frameId, name, ...args));
  }

  /** Retries an operation on a target. */
  on<Name extends OnQuery>(
    progress: Progress,
    target: Target,
    name: Name,
    ...rest: AfterQuery<Name>
  ): Promise<{ frameId: string; value: OperationResult<Name> }> {
    return this.retryAt(progress, target, async ({ frameId, query }) => {
      const args = [query, ...rest] as unknown as OperationArgs<Name>;
      return { frameId, value: await this.once(progress, frameId, name, ...args) };
    });
  }

  /** Retries `attempt`, finding the target's frame anew each time. */
  retryAt<T>(progress: Progress, target: Target, attempt: (at: Located, count: number) => Promise<T>): Promise<T> {
    return this.retry(progress, async (count) => {
      const at = await this.locate(progress, target);
      try {
        return await attempt(at, count);
      } catch (error) {
        // A frame that we entered by selector may come back.
        throw error instanceof FrameGoneError && legsOf(target).length > 1 ? new Retry() : error;
      }
    });
  }

  /** @throws {Retry} While a frame on the way is missing. */
  async locate(progress: Progress, target: Target): Promise<Located> {
    if (target.steps[0]?.by === "anyFrame") {
      return await this.#locateInAnyFrame(progress, { ...target, steps: target.steps.slice(1) });
    }
    const legs = legsOf(target);
    const start = this.#leadingRef(target);
    if (start && progress.beforeRef) await progress.beforeRef({ ...start, from: target.frameId });
    let frameId = start?.home ?? this.#homeOfAriaRef(target) ?? target.frameId;
    for (const steps of legs.slice(0, -1)) {
      frameId = await this.enter(progress, { frameId, query: { steps, strict: target.strict } });
    }
    return { frameId, query: { steps: legs.at(-1)!, strict: target.strict, isLenient: target.isLenient } };
  }

  async #locateInAnyFrame(progress: Progress, target: Target): Promise<Located> {
    const starts = new Set([target.frameId]);
    for (const start of starts) {
      for (const { id, parentId } of this.#driver.frames()) if (parentId === start) starts.add(id);
    }
    const matching = new Map<string, Located>();
    for (const frameId of starts) {
      try {
        const at = await this.locate(progress, { ...target, frameId });
        if (await this.once(progress, at.frameId, "count", at.query)) matching.set(at.frameId, at);
      } catch (error) {
        if (!(error instanceof Retry || error instanceof FrameGoneError)) throw error;
      }
    }
    if (matching.size <= 1) return [...matching.values()][0] ?? await this.locate(progress, target);
    throw new TabspecError(`it is ambiguous: it matches in ${matching.size} frames`, {
      next: "Give frameLocator() the selector of one <iframe>",
    });
  }

  /** The frame inside the element at `at`. @throws {Retry} */
  async enter(progress: Progress, { frameId, query }: Located): Promise<string> {
    const inner = await this.frameIn(progress, { frameId, key: await this.once(progress, frameId, "frameKey", query) });
    if (inner) return inner;
    progress.obstacle = { reason: "the frame has no document yet" };
    throw new Retry();
  }

  async frameIn(progress: Progress, owner: ElementRef): Promise<string | undefined> {
    const frameId = await this.#link.contentFrame(progress, owner.frameId, owner.key);
    if (frameId) this.#owners.set(frameId, owner);
    return frameId;
  }

  /** The frame elements between `frameId` and the main document, innermost first. */
  async ownersOf(progress: Progress, frameId: string): Promise<ElementRef[]> {
    const frame = this.#driver.frames().find(({ id }) => id === frameId);
    if (!frame) throw new FrameGoneError();
    const { parentId } = frame;
    if (!parentId) return [];
    if (!this.#owners.has(frameId)) {
      const { matches } = progress;
      const frames: Query = { steps: [{ by: "selector", selector: "iframe, frame, object" }], strict: false };
      for (const key of await this.once(progress, parentId, "keys", frames)) {
        if (await this.frameIn(progress, { frameId: parentId, key }) === frameId) break;
      }
      progress.matches = matches;
    }
    const owner = this.#owners.get(frameId);
    if (!owner) throw new TabspecError("its frame is inside a closed shadow root, which cannot be entered");
    return [owner, ...await this.ownersOf(progress, parentId)];
  }

  #homeOfAriaRef({ steps: [first] }: Target): string | undefined {
    const [, seq] = first?.by === "selector" && /^aria-ref=f(\d+)e/.exec(first.selector) || [];
    return seq === undefined ? undefined : this.#documents[Number(seq)];
  }

  /** What the refs of a frame's document start with, in Playwright's snapshots. */
  ariaRefPrefix(frameId: string): string {
    const seq = this.#documents.lastIndexOf(frameId);
    return seq > 0 ? `f${seq}` : "";
  }

  #countDocuments({ events }: Driver): void {
    let hasCommitted = false;
    events.on("framesChanged", () => {
      for (const { id } of this.#driver.frames()) if (!this.#documents.includes(id)) this.#documents.push(id);
    });
    events.on("navigated", ({ frameId, sameDocument }) => {
      if (sameDocument || frameId !== this.#driver.frames()[0]!.id) return;
      if (hasCommitted) this.#documents.push(frameId);
      hasCommitted = true;
    });
  }

  #leadingRef({ steps: [first] }: Target): { ref: number; written: string; home: string } | undefined {
    if (first?.by !== "selector" || first.isPlain) return undefined;
    const ref = leadingRef(first.selector);
    if (ref === undefined) return undefined;
    const home = this.#refFrames[ref];
    if (home) return { ref, written: first.selector, home };
    throw new TabspecError(`ref e${ref} is unknown: it has not been handed out in this tab`, {
      next: "Take refs from tab.observe() or tab.ariaSnapshot(), earlier in the same script",
    });
  }
}
