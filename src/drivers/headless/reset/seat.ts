/** Keeps one worker's tab, and with it a renderer that has compiled the application already. */
import type { CDPSession } from "puppeteer-core";
import { messageOf } from "../../../base/errors.ts";
import { MiB } from "../../../base/limits.ts";
import { attemptWithin, OutOfTime, Progress } from "../../../base/progress.ts";
import { type Backend, type ContextOptions, type Seat, type Seating, servedOriginOf } from "../../../tab/driver.ts";
import type { HeadlessContext } from "../context.ts";
import { isHoldingButton, parkPointer, takeOverParkedPointer } from "../input.ts";
import { describeNew, restoreMouse, type Traits, traitsOf } from "./blank_page.ts";
import { NotResetError, wipe } from "./wipe.ts";

const PATIENCE_MS = 2000;
/** Each origin may cost a navigation, and a fresh context costs about five. */
const MAX_ORIGINS = 5;
/** A renderer grows in ways that its heaps do not show. */
const MAX_SPECS = 50;
const MAX_HEAP_BYTES = 192 * MiB;
/** Each SVG image is a document, and dead ones slow every later load. To collect them would cost the compiled code too. */
const MAX_DOCUMENTS = 100;

export interface Contexts {
  /** A fresh context whose use is followed, so that its tab can be reset. */
  openToKeep(progress: Progress, options: ContextOptions): Promise<HeadlessContext>;
  /** Whether it is in the browser that new specs get. */
  isCurrent(context: HeadlessContext): boolean;
  /** If the clipboard holds what an earlier spec left, later contexts come from a new browser. */
  leavesBrowser(progress: Progress, context: HeadlessContext): Promise<boolean>;
}

/** What a context is made with, and keeps. */
function makeOf({ reachableHosts, proxy, viewport, initScripts }: ContextOptions): string {
  return JSON.stringify([reachableHosts, proxy, viewport, initScripts]);
}

function obstacleIn(context: HeadlessContext): string | undefined {
  const { firstTab: tab, footprint } = context;
  const { httpCredentials, ignoreHTTPSErrors } = tab.emulation;
  if (footprint!.obstacle) return footprint!.obstacle;
  if (tab.isClosed) return "its tab was closed";
  if (httpCredentials) return "it used HTTP authentication";
  if (ignoreHTTPSErrors && footprint!.hasUsedHttps) return "it may have accepted a certificate";
  if (isHoldingButton(tab.session)) return "it held a mouse button";
  if (footprint!.hasLastingRequest(!!context.interceptor)) return "one of its requests had no answer yet";
  if (footprint!.origins.size > MAX_ORIGINS) return `it was on more than ${MAX_ORIGINS} origins`;
}

/** @returns Why the work did not succeed. */
async function failureOf(work: (progress: Progress) => Promise<void>): Promise<string | undefined> {
  using progress = new Progress(undefined, PATIENCE_MS);
  try {
    await progress.race(work(progress));
  } catch (error) {
    if (error instanceof NotResetError) return error.message;
    return error instanceof OutOfTime ? "its page did not stop" : `its reset failed: ${messageOf(error)}`;
  }
}

async function refuseManyDocuments(session: CDPSession): Promise<void> {
  const { documents } = await session.send("Memory.getDOMCounters");
  if (documents > MAX_DOCUMENTS) throw new NotResetError(`its renderer held over ${MAX_DOCUMENTS} documents`);
}

async function emptyAndWeigh(progress: Progress, context: HeadlessContext, firstEntryId?: number): Promise<void> {
  const { id: browserContextId, firstTab: tab, footprint, running } = context;
  const isAlone = () => running.contexts.size === 1;
  await Promise.all([
    refuseManyDocuments(tab.session),
    wipe(progress, { browserContextId, tab, footprint: footprint!, isAlone, firstEntryId }),
  ]);
  const { totalSize, embedderHeapUsedSize = 0, backingStorageSize = 0 } = await tab.session.send(
    "Runtime.getHeapUsage",
  );
  if (totalSize + embedderHeapUsedSize + backingStorageSize > MAX_HEAP_BYTES) {
    throw new NotResetError("its renderer had grown");
  }
}

export class HeadlessSeat implements Seat {
  latest: Seating = { tab: "fresh" };
  #opening: Promise<HeadlessContext> | undefined;
  /** The context that a spec has. */
  #lent: HeadlessContext | undefined;
  #kept: { context: HeadlessContext; obstacle: Promise<string | undefined> } | undefined;
  #whenNew: { traits: Traits; firstEntryId?: number } = { traits: {} };
  #specs = 0;
  /** How many commands its browser had got when the tab was lent. */
  #commandsBefore = 0;
  /** The latest spec sent the browser nothing, as when it tests an API, and so left the tab as it was checked. */
  #wasIdle = false;
  /** Those of the specs that this tab has served. Their answers may still be in its HTTP cache. */
  readonly #servedOrigins = new Set<string | undefined>();

  constructor(readonly backend: Backend & Contexts, readonly onLeave: () => void) {}

  /** A spec that does not compile ends while its tab is still opening, and the next must not get that tab too. */
  open(progress: Progress, options: ContextOptions): Promise<HeadlessContext> {
    const open = () => this.#open(progress, options);
    return this.#opening = this.#opening?.then(open, open) ?? open();
  }

  async #open(progress: Progress, options: ContextOptions): Promise<HeadlessContext> {
    const reason = this.#lent && "it did not pass, or closed its context";
    const kept = this.#kept && await this.#reopen(options);
    this.latest = typeof kept === "object" ? { tab: "reset" } : { tab: "fresh", reason: kept ?? reason };
    let context = typeof kept === "object" ? kept : await this.#openFresh(progress, options);
    while (true) {
      const isKnown = context.firstTab.isClosed || (context === kept && this.#wasIdle);
      const isSoiled = !isKnown && await this.backend.leavesBrowser(progress, context);
      // Nobody but us has heard of a death during these checks.
      if (!isSoiled && !context.firstTab.isClosed) break;
      await context[Symbol.asyncDispose]();
      this.latest = { tab: "fresh", reason: isSoiled ? "it left something in the clipboard" : "its tab was closed" };
      context = await this.#openFresh(progress, options);
    }
    this.#specs++;
    this.#commandsBefore = context.chromium.sent!.commands;
    if (options.servesBaseUrl) this.#servedOrigins.add(servedOriginOf(options));
    return this.#lent = context;
  }

  async #openFresh(progress: Progress, options: ContextOptions): Promise<HeadlessContext> {
    const context = await this.backend.openToKeep(progress, options);
    // A page that crashes never answers. Without an answer, no later check of this tab can pass.
    const describe = () => describeNew(context.firstTab.session);
    this.#whenNew = await attemptWithin(PATIENCE_MS, describe, progress.signal) ?? { traits: {} };
    this.#specs = 0;
    this.#servedOrigins.clear();
    return context;
  }

  /** @returns The kept tab in a context for the next spec, or why it cannot serve. */
  async #reopen(options: ContextOptions): Promise<HeadlessContext | string> {
    const kept = this.#kept!;
    let obstacle = await kept.obstacle;
    if (makeOf(options) !== makeOf(kept.context.options)) obstacle ??= "it had other settings, or other hosts to reach";
    if (this.#servedOrigins.has(servedOriginOf(options))) obstacle ??= "its server had the same port";
    if (!this.backend.isCurrent(kept.context)) obstacle ??= "its browser was replaced";
    obstacle ??= kept.context.footprint!.obstacle ?? await failureOf(async () => {
      const hadTouch = kept.context.firstTab.emulation.hasTouch !== undefined;
      const { firstTab: { session } } = kept.context = await kept.context.handOn(options);
      if (hadTouch) await restoreMouse(session);
      const [traits] = await Promise.all([
        this.#wasIdle ? {} as Traits : traitsOf(session),
        takeOverParkedPointer(session),
      ]);
      const changed = Object.keys(traits).find((name) => traits[name] !== this.#whenNew.traits[name]);
      if (changed) throw new NotResetError(`its tab's ${changed} could not be restored`);
    });
    this.#kept = undefined;
    if (obstacle) await kept.context.close();
    return obstacle ?? kept.context;
  }

  keep(): void {
    const context = this.#lent!;
    const known = this.#specs < MAX_SPECS ? obstacleIn(context) : `its renderer had served ${MAX_SPECS} specs`;
    this.#wasIdle = context.chromium.sent!.commands === this.#commandsBefore;
    context.withdraw();
    const obstacle = Promise.resolve(known ?? failureOf((progress) => this.#reset(progress, context)));
    // At once, so that a page which is given up does nothing more.
    obstacle.then((found) => found ? context.close() : undefined);
    [this.#kept, this.#lent] = [{ context, obstacle }, undefined];
  }

  async #reset(progress: Progress, context: HeadlessContext): Promise<void> {
    const { chromium: { connection }, firstTab: { session } } = context;
    if (!this.#wasIdle) await emptyAndWeigh(progress, context, this.#whenNew.firstEntryId);
    await parkPointer(session);
    await connection.send("Target.detachFromTarget", { sessionId: session.id() });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const closing = this.#kept?.context.close();
    this.onLeave();
    await closing;
  }
}
