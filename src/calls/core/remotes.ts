/** The host's objects that a script holds, and the forms in which they are sent and recorded. */
import { explain, TabspecError } from "../../base/errors.ts";
import { Emitter } from "../../base/emitter.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import { clip } from "../../base/text.ts";
import { type Fidelity, type Json, toStored } from "../../base/value_codec.ts";
import type { Browser } from "../../browser/browser.ts";
import type { Context } from "../../browser/context.ts";
import type { Decision } from "../../browser/routes.ts";
import type { OwnSelectors } from "../../protocol/expect.ts";
import type { DialectName, Receiver, Remote, RequestFacts, TabState } from "../../protocol/objects.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Download, Exchange } from "../../tab/driver.ts";
import type { HeldValue } from "../../tab/evaluation.ts";
import type { Handle } from "../../tab/frame.ts";
import type { HeldRequest } from "../../tab/interception.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import type { ElementRef } from "../../tab/target.ts";
import { ScriptObject } from "./receivers.ts";

/** A host object in a call's result. */
export class Handed {
  /** The kind that the step records. With null, it records nothing. */
  recordedKind: string | null;
  /** Called as it is sent, to pass on what happens to it later. */
  follow: ((tell: (id: number | string, event: string, value?: unknown) => void) => void) | undefined;

  /** @param summary What the step records in its place. */
  constructor(readonly remote: Remote, readonly summary: unknown) {
    this.recordedKind = remote.kind === "own" ? remote.sort : remote.kind;
  }
}

/** An object that its dialect builds in the script. */
export function handOwn(sort: string, facts: Record<string, unknown>, summary: unknown = sort): Handed {
  return new Handed({ kind: "own", sort, facts }, summary);
}

export interface ScriptValue {
  tab: Tab;
  value: HeldValue;
  label: string;
  /** For one that the browser told of: it is put where our program finds it only once it is used. */
  prepare?(progress: Progress): Promise<unknown>;
  isDisposed?: boolean;
}

interface HeldHandle {
  tab: Tab;
  handle: Handle;
  /** How it was found, since its number would depend on timing. */
  label: string;
}

export interface HeldRoute {
  context: Context;
  request: HeldRequest;
  decide(decision: Decision): void;
  isDecided?: boolean;
}

function lookUp<T>(items: readonly T[], id: number): T {
  if (!items[id]) throw new TabspecError("the object does not belong to this spec");
  return items[id];
}

export class Remotes {
  /** What happens to an object that the script has been handed. */
  readonly events: Emitter<{ object: { id: number | string; event: string; value: unknown; dialect: DialectName } }> =
    new Emitter();
  selectors: OwnSelectors | undefined;
  readonly #handles: HeldHandle[] = [];
  readonly #values: ScriptValue[] = [];
  readonly #exchanges: Exchange[] = [];
  readonly #exchangeIds = new Map<Exchange, number>();
  /** What routes have made of requests. The record has each as the page made it. */
  readonly #changed = new WeakMap<Exchange, Pick<RequestFacts, "url" | "method" | "headers" | "body">>();
  readonly #downloads: Download[] = [];
  readonly #routes: HeldRoute[] = [];

  constructor(readonly browser: Browser) {}

  context = (id: number): Context => lookUp(this.browser.contexts, id);
  tab = (id: number): Tab => lookUp(this.browser.tabs, id);
  handle = (id: number): HeldHandle => lookUp(this.#handles, id);
  value = (id: number): ScriptValue => lookUp(this.#values, id);
  exchange = (id: number): Exchange => lookUp(this.#exchanges, id);
  download = (id: number): Download => lookUp(this.#downloads, id);
  route = (id: number): HeldRoute => lookUp(this.#routes, id);

  /** Requests that were given to a route handler, which has not said what becomes of them. */
  get undecidedRequests(): HeldRequest[] {
    return this.#routes.filter(({ isDecided }) => !isDecided).map(({ request }) => request);
  }

  stateOf(tab: Tab): TabState {
    const frames = tab.driver.frames().map(({ id, parentId, name, url }) => ({ id, parentId, name, url }));
    const context = this.browser.contextOf(tab);
    return {
      tab: this.browser.tabs.indexOf(tab),
      context: this.browser.contexts.indexOf(context),
      opener: tab.opener && this.browser.tabs.indexOf(tab.opener),
      frames,
      workers: tab.driver.control?.workers(),
      viewport: tab.driver.viewport(),
      isClosed: tab.closed.aborted,
      baseUrl: context.baseUrl,
    };
  }

  handTab(tab: Tab, kind: "tab" | "page"): Handed {
    const remote = { kind, tab: this.browser.tabs.indexOf(tab) };
    return new Handed(remote, this.#nameOfTab(remote.tab) ?? kind);
  }

  handFrame(tab: Tab, frameId: string): Handed {
    const remote = { kind: "frame", tab: this.browser.tabs.indexOf(tab), frameId } as const;
    return new Handed(remote, this.#nameOfFrame(remote));
  }

  handElement(tab: Tab, { frameId, key }: ElementRef, label: string): Handed {
    const id = this.#handles.push({ tab, handle: tab.frame(frameId).hold(key), label }) - 1;
    return new Handed({ kind: "handle", tab: this.browser.tabs.indexOf(tab), id }, label);
  }

  /** @returns Its number. */
  holdValue(value: ScriptValue): number {
    return this.#values.push(value) - 1;
  }

  #tabWith(frameId: string | undefined): number | undefined {
    // A tab that was reset has the main frame's id of the test before.
    const index = this.browser.tabs.findLastIndex(({ driver }) => driver.frames().some(({ id }) => id === frameId));
    return index < 0 ? undefined : index;
  }

  #factsOf(exchange: Exchange, body?: Uint8Array): RequestFacts & { id: number } {
    const { method, url, type: resourceType, requestHeaders: headers, frameId, redirectedFrom, details } = exchange;
    if (!this.#exchangeIds.has(exchange)) this.#exchangeIds.set(exchange, this.#exchanges.push(exchange) - 1);
    return {
      ...{ url, method, headers, resourceType, body, frameId, timing: details?.timing },
      ...this.#changed.get(exchange),
      id: this.#exchangeIds.get(exchange)!,
      tab: this.#tabWith(frameId),
      redirectedFrom: redirectedFrom && this.#factsOf(redirectedFrom),
    };
  }

  async #factsWithBody(exchange: Exchange): Promise<RequestFacts & { id: number }> {
    const sent = exchange.requestBody && await attemptWithin(2000, () => exchange.requestBody!);
    return this.#factsOf(exchange, sent && "bytes" in sent ? sent.bytes : undefined);
  }

  #handFacts(request: RequestFacts, exchange: Exchange | undefined): Handed {
    const { method, url } = exchange ?? request;
    const handed = new Handed({ kind: "request", request }, { method, url });
    handed.follow = exchange && this.#following(exchange);
    return handed;
  }

  /** Tells how a request has ended, and of the one to which it led. */
  #following(exchange: Exchange): Handed["follow"] {
    return (tell) =>
      void exchange.body.then(async (body) => {
        const failure = "missing" in body && body.missing === "failed" ? body.reason : undefined;
        tell("requests", "ended", this.#handFacts({ ...this.#factsOf(exchange), failure }, undefined));
        if (exchange.redirectedTo) tell("requests", "redirected", await this.handRequest(exchange.redirectedTo));
      });
  }

  /** From now on, the script sees the request of `exchange` as a route has sent it on. */
  showChanged(exchange: Exchange, { url, method, headers, body }: HeldRequest, dialect: DialectName): void {
    this.#changed.set(exchange, { url, method, headers, body });
    const value = this.#handFacts({ ...this.#factsOf(exchange), isHeld: true }, undefined);
    this.events.emit("object", { id: "requests", event: "changed", value, dialect });
  }

  /** It is a promise only for a request with a body, so that events keep their order. */
  handRequest(exchange: Exchange, failure?: string): Handed | Promise<Handed> {
    const hand = (facts: RequestFacts) => this.#handFacts({ ...facts, failure }, exchange);
    return exchange.requestBody ? this.#factsWithBody(exchange).then(hand) : hand(this.#factsOf(exchange));
  }

  async handResponse(exchange: Exchange): Promise<Handed> {
    const request = exchange.requestBody ? await this.#factsWithBody(exchange) : this.#factsOf(exchange);
    const [{ id }, { method, url }] = [request, exchange];
    const unseen = exchange.beganAt ? explain(unsupported("documentResponses")) : undefined;
    const facts = {
      url: request.url,
      ...exchange.response!,
      rawHeaders: exchange.details?.rawHeaders,
      unseen,
      request,
    };
    const handed = new Handed({ kind: "response", id, facts }, { method, url, status: facts.status });
    if (facts.headers.location) handed.follow = this.#following(exchange);
    return handed;
  }

  /** A route handler's two arguments. */
  handRoute(context: Context, held: HeldRequest, decide: HeldRoute["decide"], exchange?: Exchange): [Handed, Handed] {
    const { type, url, method, headers, body, source } = held;
    const known = exchange ? this.#factsOf(exchange) : { resourceType: type, frameId: source?.frameId };
    const request = { ...known, tab: this.#tabWith(known.frameId), url, method, headers, body, isHeld: true as const };
    const id = this.#routes.push({ context, request: held, decide }) - 1;
    return [new Handed({ kind: "route", id, request }, url), this.#handFacts(request, exchange)];
  }

  handDownload(download: Download, from?: Tab): Handed {
    const { url, filename } = download;
    const [id, tab] = [this.#downloads.push(download) - 1, from && this.browser.tabs.indexOf(from)];
    return new Handed({ kind: "download", id, url, filename, tab }, { filename });
  }

  #nameOfTab(id: number): string | undefined {
    return this.tab(id) !== this.browser.firstTab ? `${this.tab(id).opener ? "popup" : "page"} ${id}` : undefined;
  }

  #nameOfFrame({ tab, frameId }: { tab: number; frameId: string }): string {
    const index = this.tab(tab).driver.frames().findIndex(({ id }) => id === frameId);
    return [index < 0 ? "removed frame" : `frame ${index}`, this.#nameOfTab(tab)].filter(Boolean).join(" of ");
  }

  /** How records and messages name a receiver. Nothing for the spec's own tab. */
  describe(receiver: Receiver): string | undefined {
    switch (receiver.kind) {
      case "tab":
      case "page":
        return this.#nameOfTab(receiver.tab);
      case "frame":
        return this.#nameOfFrame(receiver);
      case "handle":
        return this.handle(receiver.id).label;
      case "value":
        return this.value(receiver.id).label;
      case "context":
        return this.context(receiver.context) !== this.browser.own ? `context ${receiver.context}` : undefined;
      case "response":
        return this.exchange(receiver.id).url;
      case "route":
        return this.route(receiver.id).request.url;
      case "download":
        return this.download(receiver.id).filename;
      case "locator": {
        const calls = receiver.chain.map(({ member, args }) =>
          `${member}(${args.map((arg) => this.show(arg)).join(", ")})`
        );
        return [this.describe(receiver.base), ...calls].filter(Boolean).join(".");
      }
    }
  }

  /** An argument, much as the script wrote it. */
  show(value: unknown, around: unknown[] = []): string {
    if (around.includes(value)) return "…";
    if (value instanceof ScriptObject) return this.describe(value.receiver) ?? value.receiver.kind;
    if (value instanceof ScriptFunction) return clip(value.source.replace(/\s+/g, " "), 120);
    if (typeof value === "string") return JSON.stringify(clip(value, 300));
    if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
    return `{ ${
      Object.entries(value).map(([key, part]) => `${key}: ${this.show(part, [...around, value])}`).join(", ")
    } }`;
  }

  forScript(value: unknown, dialect: DialectName, fidelity?: Fidelity): Json {
    return toStored(value, (part) => {
      if (!(part instanceof Handed)) return undefined;
      part.follow?.((id, event, value) => this.events.emit("object", { id, event, value, dialect }));
      return { type: "remote", value: { ...part.remote, dialect } };
    }, fidelity);
  }

  forRecord(value: unknown): Json {
    if (value instanceof Handed && value.recordedKind === null) return null;
    return toStored(value, (part) => {
      if (part instanceof Handed) return { type: part.recordedKind!, value: part.summary };
      if (part instanceof ScriptFunction) return { type: "function", value: part.source };
      if (part instanceof ScriptObject) return { type: part.receiver.kind, value: this.show(part) };
    }, "cyclic");
  }
}
