/** The objects that a script sees. Each forwards its calls to the host, where all behaviour lives. */
import type { HostMessage } from "../../protocol/messages.ts";
import type {
  DialectName,
  FrameInfo,
  Kind,
  Owner,
  Receiver,
  ReceiverOf,
  RequestFacts,
  SpokenRemote,
  TabState,
} from "../../protocol/objects.ts";
import { type Host, receivers } from "./host.ts";
import { type DialogManner, Listeners } from "./listeners.ts";
import { requestMembers, responseMembers } from "./traffic.ts";
import { closedObject } from "./unknown_member.ts";

export type Members = Record<string, unknown>;
export type Method = (...args: unknown[]) => unknown;
export type RemoteOf<Wanted extends SpokenRemote["kind"]> = SpokenRemote & { kind: Wanted };

/** What a dialect has in the script's process. */
export interface ObjectDialect {
  /** The members that answer at once, or do more than forward a call. */
  members: { [kind in Kind]?: (objects: ScriptObjects, receiver: ReceiverOf<kind>) => Members };
  /** How it builds the objects that it does not build like any dialect, or that only it has. */
  build?: { [kind in SpokenRemote["kind"]]?: (objects: ScriptObjects, remote: RemoteOf<kind>) => unknown };
  dialogMembers?(objects: ScriptObjects, tab: number): Members;
  onState?(objects: ScriptObjects, before: TabState | undefined, now: TabState): void;
  dialogs: DialogManner;
  /** What to use in place of members that people look for. */
  instead: Record<string, string>;
}

export class ScriptObjects {
  /** Set when their test has ended. The next test's tab has the same number, and must not get their calls. */
  isOver = false;
  readonly states: Map<number, TabState> = new Map();
  /** As each was last known, also once it has left its page. */
  readonly #frames = new Map<string, FrameInfo>();
  /** So that the same tab, frame or context is the same object. */
  readonly #known = new Map<string, unknown>();

  constructor(readonly host: Host, readonly dialects: { [name in DialectName]?: ObjectDialect }) {}

  call(...[on, member, args, finish]: Parameters<Host["call"]>): Promise<unknown> {
    if (!this.isOver) return this.host.call(on, member, args, finish);
    // A request that comes as its test ends has nobody left to wait for it.
    if ("kind" in on && on.kind === "route") return new Promise(() => {});
    return Promise.reject(
      new Error(`Cannot call ${member}: its tab was closed when its test ended\nNext: Use this test's own page`),
    );
  }

  onMessage(message: HostMessage): void {
    if (message.type === "state") this.learn([message.state]);
    if (message.type !== "event") return;
    const { owner, dialect, event, id } = message;
    const [listeners, value] = [this.listenersOf(owner, dialect), this.host.decode(message.value)];
    if (id === undefined) return void (listeners.muted.has(event) || listeners.emit(event, value));
    const { tab, context } = this.states.get(owner.id as number)!;
    const more = this.dialects[dialect]!.dialogMembers?.(this, tab);
    listeners.askAbout(value as never, id, this.listenersOf({ kind: "context", id: context }, dialect), more);
  }

  learn(states: TabState[]): void {
    for (const state of states) {
      const before = this.states.get(state.tab);
      this.states.set(state.tab, state);
      for (const frame of state.frames) this.#frames.set(frame.id, frame);
      for (const { onState } of Object.values(this.dialects)) onState?.(this, before, state);
    }
  }

  /** @param objectEvents What the owner has, if it is neither a tab nor a context. */
  listenersOf(owner: Owner, dialect: DialectName, objectEvents: string[] | "any" = []): Listeners {
    const { events, contextEvents } = this.host.vocabulary.dialects[dialect]!;
    const known = { tab: events, context: contextEvents, object: objectEvents }[owner.kind];
    return this.once(
      `listeners ${owner.kind} ${owner.id} ${dialect}`,
      () => new Listeners(owner, dialect, known, this.dialects[dialect]!.dialogs),
    );
  }

  /** What `make` gives, the same each time for one key. */
  once<Made>(key: string, make: () => Made): Made {
    if (!this.#known.has(key)) this.#known.set(key, make());
    return this.#known.get(key) as Made;
  }

  /** Makes the script's object for one of the host's. */
  adopt(remote: SpokenRemote): unknown {
    const { dialect } = remote;
    const own = this.dialects[dialect]!.build?.[remote.kind] as
      | ((objects: this, remote: SpokenRemote) => unknown)
      | undefined;
    if (own) return own(this, remote);
    switch (remote.kind) {
      case "tab":
      case "page":
        return this.tab(remote);
      case "frame":
        return this.frame(remote);
      case "handle":
        return this.make(remote, this.#refiners(remote));
      case "response": {
        const request = () => this.#request(remote.facts.request, dialect);
        return this.make({ kind: "response", id: remote.id, dialect }, { ...responseMembers(remote.facts), request });
      }
      case "download":
        return this.make({ kind: "download", id: remote.id, dialect }, {
          url: () => remote.url,
          suggestedFilename: () => remote.filename,
        });
      case "route":
        return this.make({ kind: "route", id: remote.id, dialect }, {
          request: () => this.#request(remote.request, dialect),
        });
      case "request":
        return this.#request(remote.request, dialect);
      case "url":
        return new URL(remote.href);
      case "console": {
        const { level: type, text } = remote;
        return closedObject("message", { type: () => type, text: () => text }, {}, () => ({ type, text }));
      }
      case "boxed":
        return closedObject("result", {
          jsonValue: () => Promise.resolve(remote.value),
          dispose: () => Promise.resolve(),
        });
    }
  }

  /** An object with `given`, its dialect's own members, and a forwarder for each call that those leave. */
  make(receiver: Receiver, given: Members = {}): Members {
    const { kind, dialect } = receiver;
    const { members: ownMembers, instead } = this.dialects[dialect]!;
    const own = ownMembers[kind] as ((objects: ScriptObjects, receiver: Receiver) => Members) | undefined;
    const members = Object.assign(given, own?.(this, receiver));
    const groups: Record<string, Members> = Object.create(null);
    for (const member of this.host.membersOf(receiver)) {
      const [name, inner] = member.split(".") as [string, string?];
      const forward: Method = (...args) => this.call(receiver, member, args);
      if (inner) (groups[name] ??= {})[inner] = forward;
      else if (!Object.hasOwn(members, name)) members[name] = forward;
    }
    for (const [name, group] of Object.entries(groups)) members[name] = closedObject(`${kind}.${name}`, group, instead);
    receivers.set(members, receiver);
    return closedObject(kind, members, instead);
  }

  /** Like {@link make}, but the same object each time. */
  single(receiver: Receiver, given: () => Members = () => ({})): Members {
    return this.once(Object.entries(receiver).sort().join(), () => this.make(receiver, given()));
  }

  #refiners(from: Receiver): Members {
    const { any, locator: ofLocators } = this.host.vocabulary.refiners;
    const start: ReceiverOf<"locator"> = from.kind === "locator"
      ? from
      : { kind: "locator", base: from, chain: [], dialect: from.dialect };
    const members: Members = {};
    for (const member of [...any, ...from.kind === "locator" ? ofLocators : []]) {
      members[member] = (...args: unknown[]) => this.locator({ ...start, chain: [...start.chain, { member, args }] });
    }
    return members;
  }

  locator(receiver: ReceiverOf<"locator">): Members {
    const each = (count: unknown) => Array.from({ length: count as number }, (_, i) => (locator.nth as Method)(i));
    const locator: Members = this.make(receiver, {
      ...this.#refiners(receiver),
      all: () => this.call(receiver, "count", [], each),
    });
    return locator;
  }

  #framesOf({ tab, dialect }: { tab: number; dialect: DialectName }, parentId?: string): unknown[] {
    const frames = this.states.get(tab)!.frames.filter((frame) => !parentId || frame.parentId === parentId);
    return frames.map(({ id }) => this.frame({ kind: "frame", tab, frameId: id, dialect }));
  }

  tab(receiver: RemoteOf<"tab" | "page">): Members {
    const state = () => this.states.get(receiver.tab)!;
    const chaining = (change: (listeners: Listeners, event: string, listener: Method) => void) =>
    (
      event: string,
      listener: Method,
    ) => (change(this.listenersOf({ kind: "tab", id: receiver.tab }, receiver.dialect), event, listener),
      this.tab(receiver));
    const off = chaining((listeners, event, listener) => listeners.remove(event, listener));
    return this.single(receiver, () => ({
      ...this.#refiners(receiver),
      url: () => state().frames[0]!.url,
      isClosed: () => state().isClosed,
      frames: () => this.#framesOf(receiver),
      mainFrame: () => this.#framesOf(receiver)[0],
      on: chaining((listeners, event, listener) => listeners.add(event, listener, false)),
      once: chaining((listeners, event, listener) => listeners.add(event, listener, true)),
      off,
      removeListener: off,
    }));
  }

  frame(receiver: RemoteOf<"frame">): Members {
    const { tab, frameId } = receiver;
    const current = () => this.states.get(tab)!.frames.find(({ id }) => id === frameId);
    const info = () => this.#frames.get(frameId);
    return this.single(receiver, () => ({
      ...this.#refiners(receiver),
      url: () => info()?.url ?? "",
      name: () => info()?.name ?? "",
      isDetached: () => !current() || this.states.get(tab)!.isClosed,
      childFrames: () => this.#framesOf(receiver, frameId),
      parentFrame: () => info()?.parentId ? this.frame({ ...receiver, frameId: info()!.parentId! }) : null,
    }));
  }

  #request(facts: RequestFacts, dialect: DialectName): object {
    const failure = () => facts.failure === undefined ? null : { errorText: facts.failure };
    const toJSON = () => ({ method: facts.method, url: facts.url, resourceType: facts.resourceType });
    return closedObject("request", { ...requestMembers(facts), failure }, this.dialects[dialect]!.instead, toJSON);
  }
}
