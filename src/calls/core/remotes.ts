/** The host's objects that a script holds, and the forms in which they are sent and recorded. */
import { explain, TabspecError } from "../../base/errors.ts";
import { attemptWithin } from "../../base/progress.ts";
import { clip } from "../../base/text.ts";
import { type Json, toStored } from "../../base/value_codec.ts";
import type { Browser } from "../../browser/browser.ts";
import type { Context } from "../../browser/context.ts";
import type { Decision } from "../../browser/routes.ts";
import type { DialectName, Receiver, Remote, RequestFacts, TabState } from "../../protocol/objects.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Download, Exchange } from "../../tab/driver.ts";
import type { Handle } from "../../tab/frame.ts";
import type { HeldRequest } from "../../tab/interception.ts";
import { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import type { ElementRef } from "../../tab/target.ts";
import { ScriptObject } from "./receivers.ts";

/** A host object in a call's result. */
export class Handed {
  /** @param summary What the step records in its place. */
  constructor(readonly remote: Remote, readonly summary: unknown) {}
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
  readonly #handles: HeldHandle[] = [];
  readonly #exchanges: Exchange[] = [];
  readonly #downloads: Download[] = [];
  readonly #routes: HeldRoute[] = [];

  constructor(readonly browser: Browser) {}

  context = (id: number): Context => lookUp(this.browser.contexts, id);
  tab = (id: number): Tab => lookUp(this.browser.tabs, id);
  handle = (id: number): HeldHandle => lookUp(this.#handles, id);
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
      frames,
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

  async #factsOf(exchange: Exchange): Promise<RequestFacts & { id: number }> {
    const { method, url, type: resourceType, requestHeaders: headers } = exchange;
    const sent = exchange.requestBody && await attemptWithin(2000, () => exchange.requestBody!);
    const body = sent && "bytes" in sent ? sent.bytes : undefined;
    return { url, method, headers, resourceType, body, id: this.#exchanges.push(exchange) - 1 };
  }

  async handRequest(exchange: Exchange, failure?: string): Promise<Handed> {
    const request = { ...await this.#factsOf(exchange), failure };
    return new Handed({ kind: "request", request }, { method: request.method, url: request.url });
  }

  async handResponse(exchange: Exchange): Promise<Handed> {
    const request = await this.#factsOf(exchange);
    const { id, method, url } = request;
    const unseen = exchange.beganAt ? explain(unsupported("documentResponses")) : undefined;
    const facts = { url, ...exchange.response!, unseen, request };
    return new Handed({ kind: "response", id, facts }, { method, url, status: facts.status });
  }

  /** A route handler's two arguments. */
  handRoute(context: Context, held: HeldRequest, decide: HeldRoute["decide"]): [Handed, Handed] {
    const { type: resourceType, ...rest } = held;
    const request = { ...rest, resourceType };
    const id = this.#routes.push({ context, request: held, decide }) - 1;
    return [new Handed({ kind: "route", id, request }, held.url), new Handed({ kind: "request", request }, held.url)];
  }

  handDownload(download: Download): Handed {
    const { url, filename } = download;
    return new Handed({ kind: "download", id: this.#downloads.push(download) - 1, url, filename }, { filename });
  }

  #nameOfTab(id: number): string | undefined {
    const tab = this.tab(id);
    return tab === this.browser.contextOf(tab).firstTab ? undefined : `popup ${id}`;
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
  show(value: unknown): string {
    if (value instanceof ScriptObject) return this.describe(value.receiver) ?? value.receiver.kind;
    if (value instanceof ScriptFunction) return clip(value.source.replace(/\s+/g, " "), 120);
    if (typeof value === "string") return JSON.stringify(clip(value, 300));
    if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
    return `{ ${Object.entries(value).map(([key, part]) => `${key}: ${this.show(part)}`).join(", ")} }`;
  }

  forScript(value: unknown, dialect: DialectName): Json {
    return toStored(
      value,
      (part) => part instanceof Handed ? { type: "remote", value: { ...part.remote, dialect } } : undefined,
    );
  }

  forRecord(value: unknown): Json {
    return toStored(value, (part) => {
      if (part instanceof Handed) return { type: part.remote.kind, value: part.summary };
      if (part instanceof ScriptFunction) return { type: "function", value: part.source };
      if (part instanceof ScriptObject) return { type: part.receiver.kind, value: this.show(part) };
    });
  }
}
