/** The top document's side of the hook: the log, the frames, and the driver's jobs in the page's world. */
import { encodeValue } from "../../base/value_codec.ts";
import { answerByPolicy, type Dialog, type DialogAnswer, type DialogPolicy } from "../dialog_policy.ts";
import { Lease } from "./lease.ts";
import { linger } from "./linger.ts";
import { Mailbox, newId } from "./mailbox.ts";
import { apply, listen, listenForGood, placeIn, quietly } from "./natives.ts";
import {
  DIALOG_MARK,
  EVENTS,
  type Headers,
  type JobResult,
  type Line,
  type Mail,
  MAIN_FRAME,
  type Question,
  type Release,
} from "./wire.ts";

const { parse } = JSON;
const { prompt } = self;
const { dispatchEvent } = EventTarget.prototype;
const Native = { CustomEvent, FocusEvent, MessageChannel, eval: globalThis.eval };

export class Hub {
  policy: DialogPolicy = {};
  /** Whether dialogs are put to the driver, through real ones. */
  relaysDialogs = false;
  /** Set by a driver that takes the page's real dialogs and popups itself. */
  leavesWindows = false;
  /** Asks the page and its frames, as leaving it would. False if it is to stay. */
  mayLeave: (() => boolean) | undefined;
  /** Whether its `beforeunload` dialog has just been dismissed. */
  wasToStay: (() => boolean) | undefined;
  /** Whether the page or one of its frames has had input. */
  wasUsed = false;
  readonly lease: Lease = new Lease();
  /** Reports the top document anew, after a time in which nothing was logged. */
  announce: (() => void) | undefined;
  /** Set while requests are held: the prefix of those that are not. */
  unheld: string | undefined;
  /** The requests of all frames that wait for the driver, and its way of answering them. */
  readonly held: Record<string, (release: Release) => void> = {};
  release: ((id: string, encoded: string) => void) | undefined;
  /** Each frame's way of posting what it has noticed but not said. */
  readonly flushers: (() => void)[] = [];
  readonly #mailbox = new Mailbox(() => this.#send(new Native.CustomEvent(EVENTS.wake)));
  /** A window object stands for its frame across navigations. */
  readonly #frames: { id: string; view: Window }[] = [{ id: MAIN_FRAME, view: self }];
  readonly #frameKey = newId();
  readonly #started: Record<string, boolean> = {};
  #sequence = 0;
  #lentWindow: EventTarget | null = null;

  constructor() {
    this.#mailbox.open();
    listenForGood<PageTransitionEvent>(self, "pageshow", ({ persisted }) => {
      if (!persisted) return;
      this.#mailbox.open();
      // The driver may have left while this document was in the history's cache.
      this.lease.sleep();
    });
    this.listen();
    listenForGood(self, "pagehide", this.#onPageHide);
  }

  /** Again after `document.open()`. Until then the driver gets no answer, and so knows to run its scripts again. */
  listen(): void {
    listen(self, EVENTS.ask, this.#onAsk);
  }

  readonly #onPageHide = () => {
    if (!this.lease.isOn) return;
    this.#flush();
    if (this.wasToStay?.()) this.post({ type: "unstopped" });
    this.post({ type: "left" });
    this.#mailbox.stash();
  };

  /** Begins a driver's stay on a surface of the user's. */
  lend(holder: string): void {
    if (this.lease.hasEnded(holder)) return;
    if (holder !== this.lease.holder) this.#forgetOrders();
    this.lease.renew(holder);
  }

  giveBack(holder: string): void {
    this.lease.end(holder);
    if (holder === this.lease.holder) this.#forgetOrders();
  }

  #forgetOrders(): void {
    this.policy = {};
    this.relaysDialogs = this.leavesWindows = false;
    this.unheld = undefined;
    for (const id in this.held) quietly(() => this.held[id]!({ kind: "continue" }));
  }

  /** A request that was out when its driver left comes by once more, and counts for nothing. */
  #hearFrom(holder: string | undefined): void {
    const { isAsleep } = this.lease;
    if (holder && this.lease.hasEnded(holder)) return;
    this.lease.noteAsked();
    if (!holder) return;
    this.lend(holder);
    if (isAsleep) this.announce?.();
  }

  post(line: Line): void {
    if (this.lease.isOn) quietly(() => this.#mailbox.post(line));
  }

  answer(dialog: Dialog): DialogAnswer {
    if (!this.relaysDialogs) return answerByPolicy(dialog, this.policy);
    // cmux tells of a dialog only by answering it. So one real prompt carries the question, and a second waits for the answer.
    apply(prompt, self, [dialog.message, DIALOG_MARK + encodeValue(dialog)]);
    const answer = apply(prompt, self, [dialog.message, ""]);
    return quietly(() => parse(answer!)) ?? answerByPolicy(dialog, this.policy);
  }

  whenHeard(onHeard: () => void): void {
    this.#mailbox.whenHeard(onHeard);
  }

  idOf(view: Window): string {
    for (let i = 0; i < this.#frames.length; i++) if (this.#frames[i]!.view === view) return this.#frames[i]!.id;
    const id = `${this.#frameKey}f${this.#frames.length}`;
    this.#frames[this.#frames.length] = { id, view };
    return id;
  }

  /**
   * Starts a job and returns at once: cmux takes a slow answer for a hung page. A ticket starts only once.
   *
   * @param job A function, or source text for `frame`.
   */
  run(ticket: string, job: (() => unknown) | string, frame: string = MAIN_FRAME): true {
    if (this.#started[ticket] === true) return true;
    this.#started[ticket] = true;
    const channel = new Native.MessageChannel();
    channel.port1.onmessage = async () => {
      this.post({ type: "started", ticket });
      this.#send(new Native.CustomEvent(EVENTS.job));
      let result: JobResult;
      try {
        const view = this.#viewOf(frame) as typeof self;
        result = { value: await (typeof job !== "string" ? job() : view === self ? Native.eval(job) : view.eval(job)) };
      } catch (error) {
        result = { error: `${error}` };
      }
      await linger();
      this.post({ type: "result", ticket, result });
    };
    channel.port2.postMessage(0);
    return true;
  }

  #viewOf(frame: string): Window | undefined {
    for (let i = 0; i < this.#frames.length; i++) if (this.#frames[i]!.id === frame) return this.#frames[i]!.view;
  }

  #send(event: Event): void {
    apply(dispatchEvent, self, [event]);
  }

  #flush(): void {
    for (let i = 0; i < this.flushers.length; i++) quietly(this.flushers[i]!);
  }

  readonly #onAsk = (event: Event) => {
    if (event instanceof Native.FocusEvent) return void (this.#lentWindow = event.relatedTarget);
    const question: Question = parse((event as CustomEvent<string>).detail);
    let detail = "";
    if (question.ask === "post") this.post(question.line);
    if (question.ask === "run") this.run(question.ticket, question.source, question.frame);
    if (question.ask === "frame") detail = this.idOf(this.#lentWindow as Window);
    if (question.ask === "window") {
      return this.#send(new Native.FocusEvent(EVENTS.answer, { relatedTarget: this.#viewOf(question.frame) }));
    }
    if (question.ask === "mail") {
      this.#hearFrom(question.holder);
      this.#flush();
      const frames = encodeValue(this.#describe(self, []));
      const streams = this.#mailbox.read(question.cursors);
      detail = `{"doc":"${this.#mailbox.doc}","sequence":${++this.#sequence},"frames":${frames},"streams":${streams}}`;
    }
    this.#send(new Native.CustomEvent(EVENTS.answer, { detail }));
  };

  #describe(view: Window, into: Mail["frames"], parentId?: string): Mail["frames"] {
    const id = this.idOf(view);
    // Chromium calls a frame that has no name by its element's id.
    const known = quietly(() => ({ name: view.name || (view.frameElement?.id ?? ""), url: view.location.href })) ??
      { ...this.#guessFromOwner(view), isForeign: true as const };
    into[into.length] = parentId ? { id, parentId, index: placeIn(view), ...known } : { id, name: "", url: known.url };
    // A window lists its frames, but not those in shadow roots, which have told us of themselves.
    quietly(() => {
      for (let i = 0; view[i]; i++) this.idOf(view[i]!);
    });
    for (let i = 1; i < this.#frames.length; i++) {
      const child = this.#frames[i]!.view;
      if (!child.closed && child.parent === view) this.#describe(child, into, id);
    }
    return into;
  }

  /** Of a cross-origin frame, only its element's attributes can be known. */
  #guessFromOwner(view: Window): { name: string; url: string } {
    const owners = quietly(() => view.parent.document.querySelectorAll("iframe")) ?? [];
    for (let i = 0; i < owners.length; i++) {
      if (owners[i]!.contentWindow === view) return { name: owners[i]!.name || owners[i]!.id, url: owners[i]!.src };
    }
    return { name: "", url: "" };
  }
}

/** What the hook in one frame needs of the hub. */
export interface Reporter {
  frame: string;
  post(line: Line): void;
  /** Calls back once the driver has all that has been posted. */
  whenHeard(onHeard: () => void): void;
  /** `flush` is called before the log is read. */
  beforeRead(flush: () => void): void;
  /** Hears the engine's `beforeunload` first. False if the page is to stay. */
  beforeUnload?(event: Event): boolean;
  /** Sends a request as the page's `fetch` would, and records it as a `kind`. */
  send?(request: Request, kind: string): Promise<Response>;
  /** Set once requests are to be held. */
  detour?: Detour;
}

export interface XhrCall {
  method: string;
  url: string;
  headers: Headers;
  isBlocking: boolean;
  id?: string;
  hasResponded?: boolean;
  isAborted?: boolean;
  isReplaced?: boolean;
  /** Gives this id to the call for which the object is open now. */
  adopt(id: string): void;
}

export interface Detour {
  holds(url: string): boolean;
  fetch(id: string, request: Request, send: (request: Request) => Promise<Response>): Promise<Response>;
  xhr(xhr: XMLHttpRequest, call: XhrCall, send: (args?: unknown[]) => unknown): void;
  /** Takes back what was made up for an earlier call on this object. */
  reset(xhr: XMLHttpRequest): void;
}
