/** The objects that a script sees. Each forwards its calls to the host, where all behaviour lives. */
import type {
  Dialect,
  HostMessage,
  ObjectKind,
  PageEventName,
  Receiver,
  Remote,
  RequestFacts,
  TabState,
  Vocabulary,
} from "../messages.ts";
import { type Host, receivers } from "./host.ts";
import { Listeners } from "./listeners.ts";
import { nodeBuiltin } from "./node_builtins.ts";
import { contextMembers, pageMembers } from "./playwright_members.ts";
import { headerReaders, makeRequest } from "./request.ts";
import { closedObject } from "./unknown_member.ts";

export type Members = Record<string, unknown>;
export type Method = (...args: unknown[]) => unknown;
type LocatorReceiver = Extract<Receiver, { kind: "locator" }>;

/** Scripts expect Node's Buffer of these, and call `toString("base64")` on it. */
const GIVES_BUFFER = new Set(["screenshot", "buffer", "body"]);

function dialectOf({ playwright }: Dialect): Dialect {
  return playwright ? { playwright } : {};
}

function tabOf(receiver: Receiver): number {
  return receiver.kind === "locator" ? tabOf(receiver.base) : "tab" in receiver ? receiver.tab : 0;
}

function toBuffer(value: unknown): unknown {
  return value instanceof Uint8Array
    ? nodeBuiltin("node:buffer").Buffer.from(value.buffer, value.byteOffset, value.length)
    : value;
}

export class ScriptObjects {
  /** Set when their test has ended. The next test's tab has the same number, and must not get their calls. */
  isOver = false;
  readonly states = new Map<number, TabState>();
  readonly #listeners = new Map<string, Listeners>();
  /** So that the same tab or frame is the same object. */
  readonly #known = new Map<string, object>();
  #isConnected = true;

  constructor(readonly host: Host, readonly vocabulary: Vocabulary) {}

  call(...[on, member, args, finish]: Parameters<Host["call"]>): Promise<unknown> {
    const mustFinish = this.vocabulary.actions.includes(member);
    if (!this.isOver) return this.host.call(on, member, args, finish, { mustFinish });
    return Promise.reject(
      new Error(`Cannot call ${member}: its tab was closed when its test ended\nNext: Use this test's own page`),
    );
  }

  onMessage(message: HostMessage): void {
    if (message.type === "state") this.onState(message.state);
    else if (message.type === "event") this.#onEvent(message);
  }

  onState(state: TabState): void {
    this.states.set(state.tab, state);
  }

  #onEvent({ id, tab, event, value, playwright }: Extract<HostMessage, { type: "event" }>): void {
    const decoded = this.host.decode(value);
    if (id === undefined) this.listenersOf(tab, { playwright }).emit(event, decoded);
    else this.listenersOf(tab, { playwright }).askAbout(decoded as never, id);
  }

  adopt(remote: Remote): unknown {
    switch (remote.kind) {
      case "tab":
      case "page":
        return this.#once(`${remote.kind} ${remote.tab} ${remote.playwright}`, () => this.#tab(remote));
      case "frame":
        return this.#once(`frame ${remote.tab} ${remote.frameId} ${remote.playwright}`, () => this.#frame(remote));
      case "handle":
        return this.#object("handle", remote, this.#refiners(remote));
      case "response":
        return this.#response(remote);
      case "download": {
        const { kind, id, url, filename } = remote;
        return this.#object(kind, { kind, id, ...dialectOf(remote) }, {
          url: () => url,
          suggestedFilename: () => filename,
        });
      }
      case "route":
        return this.#route(remote);
      case "request":
        return this.#request(remote.request, remote);
      case "url":
        return new URL(remote.href);
      case "console":
        return closedObject("message", { type: () => remote.level, text: () => remote.text });
      case "boxed":
        return closedObject("result", {
          jsonValue: () => Promise.resolve(remote.value),
          dispose: () => Promise.resolve(),
        });
    }
  }

  browser(endpoint: string): object {
    const disconnect = () => {
      this.#isConnected = false;
      return Promise.resolve();
    };
    const isConnected = () => this.#isConnected;
    return this.#object("browser", { kind: "browser" }, {
      wsEndpoint: () => endpoint,
      get connected() {
        return isConnected();
      },
      isConnected,
      disconnect,
      close: disconnect,
    });
  }

  context(): object {
    const receiver = { kind: "context", playwright: true } as const;
    return this.#once("context", () => this.#object("context", receiver, contextMembers(this, receiver)));
  }

  /** @param jar 0 shares the browser's cookies. */
  apiRequests(jar: number): object {
    return this.#once(`request ${jar}`, () => this.#object("request", { kind: "request", jar, playwright: true }, {}));
  }

  #once(key: string, make: () => object): object {
    if (!this.#known.has(key)) this.#known.set(key, make());
    return this.#known.get(key)!;
  }

  listenersOf(tab: number, dialect: Dialect): Listeners {
    const key = `${tab} ${dialect.playwright}`;
    const { events } = dialect.playwright ? this.vocabulary.playwright! : this.vocabulary;
    if (!this.#listeners.has(key)) this.#listeners.set(key, new Listeners(tab, events, dialect));
    return this.#listeners.get(key)!;
  }

  /** `members`, plus a forwarder for each of the host's calls that it lacks. A dotted name makes an inner object. */
  #object(kind: ObjectKind | "context" | "request", receiver: Receiver, members: Members): Members {
    const groups: Record<string, Members> = Object.create(null);
    const names = receiver.playwright
      ? this.vocabulary.playwright!.members[kind]
      : this.vocabulary.members[kind as ObjectKind];
    for (const member of names) {
      const [name, inner] = member.split(".") as [string, string?];
      const forward: Method = (...args) =>
        this.call(receiver, member, args, GIVES_BUFFER.has(member) ? toBuffer : undefined);
      if (inner) (groups[name] ??= {})[inner] = forward;
      else if (!Object.hasOwn(members, name)) members[name] = forward;
    }
    for (const [name, group] of Object.entries(groups)) members[name] = closedObject(`${receiver.kind}.${name}`, group);
    receivers.set(members, receiver);
    return closedObject(receiver.kind, members, receiver);
  }

  #refiners(from: Receiver): Members {
    const start: LocatorReceiver = from.kind === "locator"
      ? from
      : { kind: "locator", base: from, chain: [], ...dialectOf(from) };
    const names = [...this.vocabulary.refiners.any, ...from.kind === "locator" ? this.vocabulary.refiners.locator : []];
    const members: Members = {};
    for (const member of names) {
      members[member] = (...args: unknown[]) => this.#locator({ ...start, chain: [...start.chain, { member, args }] });
    }
    return members;
  }

  #locator(receiver: LocatorReceiver): Members {
    const locator: Members = this.#object("locator", receiver, {
      ...this.#refiners(receiver),
      ...receiver.playwright
        ? { page: () => this.adopt({ kind: "page", tab: tabOf(receiver), playwright: true }) }
        : { setTimeout: (timeout: number) => this.#locator({ ...receiver, timeout }) },
      all: () =>
        this.call(
          receiver,
          "count",
          [],
          (count) => Array.from({ length: count as number }, (_, i) => (locator.nth as Method)(i)),
        ),
    });
    return locator;
  }

  #framesOf({ tab, playwright }: Dialect & { tab: number }, parentId?: string): unknown[] {
    const frames = this.states.get(tab)!.frames.filter((frame) => !parentId || frame.parentId === parentId);
    return frames.map(({ id }) => this.adopt({ kind: "frame", tab, frameId: id, ...dialectOf({ playwright }) }));
  }

  /** A promise of a handle that can also be used at once, as in `tab.ref("e5").click()`. */
  #eagerHandle(receiver: Receiver, member: string, args: unknown[]): Promise<unknown> {
    const promise = this.call(receiver, member, args);
    for (const name of this.vocabulary.members.handle) {
      const value: Method = (...rest) => this.call(promise, name, rest);
      Object.defineProperty(promise, name, { value });
    }
    return promise;
  }

  #tab(receiver: Extract<Receiver, { kind: "tab" | "page" }>): object {
    const state = () => this.states.get(receiver.tab)!;
    const listeners = this.listenersOf(receiver.tab, receiver);
    const chaining =
      (change: (event: PageEventName, listener: Method) => void) => (event: PageEventName, listener: Method) => {
        change(event, listener);
        return tab;
      };
    const on = chaining((event, listener) => listeners.add(event, listener, false));
    const off = chaining((event, listener) => listeners.remove(event, listener));
    const tab: object = this.#object("tab", receiver, {
      ...this.#refiners(receiver),
      url: () => state().frames[0]!.url,
      isClosed: () => state().isClosed,
      frames: () => this.#framesOf(receiver),
      mainFrame: () => this.#framesOf(receiver)[0],
      on,
      once: chaining((event, listener) => listeners.add(event, listener, true)),
      off,
      removeListener: off,
      ...receiver.playwright
        ? {
          addListener: on,
          removeAllListeners: chaining((event) => listeners.removeAll(event)),
          ...pageMembers(this, receiver),
        }
        : {
          viewport: () => ({ ...state().viewport }),
          id: (...args: unknown[]) => this.#eagerHandle(receiver, "id", args),
          ref: (...args: unknown[]) => this.#eagerHandle(receiver, "ref", args),
        },
    });
    return tab;
  }

  #frame(receiver: Extract<Receiver, { kind: "frame" }>): object {
    const { tab, frameId } = receiver;
    const current = () => this.states.get(tab)!.frames.find(({ id }) => id === frameId);
    let last = current();
    const info = () => last = current() ?? last;
    return this.#object("frame", receiver, {
      ...this.#refiners(receiver),
      url: () => info()?.url ?? "",
      name: () => info()?.name ?? "",
      isDetached: () => !current(),
      childFrames: () => this.#framesOf(receiver, frameId),
      parentFrame: () => info()?.parentId ? this.adopt({ ...receiver, frameId: info()!.parentId! }) : null,
      ...receiver.playwright && { page: () => this.adopt({ kind: "page", tab, playwright: true }) },
    });
  }

  #request(facts: RequestFacts, { playwright }: Dialect): object {
    const { id } = facts;
    const response = () =>
      id === undefined
        ? Promise.reject(new Error("Cannot call request.response() in a route\nNext: Use route.fetch()"))
        : this.call({ kind: "response", id, playwright }, "internal.answer", []);
    return makeRequest(facts, playwright && response);
  }

  #route({ kind, id, request, playwright }: Extract<Remote, { kind: "route" }>): object {
    // Handlers seldom await these, and need not: a failure still floats, and fails the spec.
    const deciding = ["fulfill", "abort", "continue", "fallback"].map((member) => [
      member,
      (...args: unknown[]) => this.call({ kind, id }, member, args).catch((error) => Promise.reject(error)),
    ]);
    const dialect = dialectOf({ playwright });
    return this.#object(kind, { kind, id, ...dialect }, {
      ...Object.fromEntries(deciding),
      request: () => this.#request(request, dialect),
    });
  }

  #response({ kind, id, facts, playwright }: Extract<Remote, { kind: "response" }>): object {
    const { url, status, request, unseen } = facts;
    const known = <T>(what: string, value: T, isKnown = !unseen): T => {
      if (isKnown) return value;
      throw new Error(`Cannot read the ${what} of ${url}: ${unseen}`);
    };
    const knownStatus = () => known("status", status, !unseen || status > 0);
    return this.#object(kind, { kind, id, ...dialectOf({ playwright }) }, {
      url: () => url,
      status: knownStatus,
      statusText: () => known("status text", facts.statusText),
      ok: () => knownStatus() >= 200 && status < 300,
      ...headerReaders(() => known("headers", facts.headers)),
      fromServiceWorker: () => facts.fromServiceWorker,
      request: () => this.#request(request, { playwright }),
      ...playwright && { dispose: () => Promise.resolve() },
    });
  }
}
