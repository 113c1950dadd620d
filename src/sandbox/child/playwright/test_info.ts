/** One run of one test: its errors, its time, and the `testInfo` that it sees. */
import type { Annotation, HostMessage } from "../../../protocol/messages.ts";
import { findAbandonedCall } from "../call_tracking.ts";
import { send } from "../channel.ts";
import { expectState } from "../expect/state.ts";
import { findUnfinished } from "../expect/unfinished.ts";
import { display } from "../output.ts";
import { closedObject } from "../unknown_member.ts";
import type { Pool } from "./fixtures.ts";
import { annotationsOf, inherited, locksOf, type ModifierKind, tagsOf, type Test, titlesOf } from "./suite.ts";

export type TestOrder = Extract<HostMessage, { type: "test" }>;

const SLOW_FACTOR = 3;

/** Thrown to end a test that has skipped itself. */
export class Skip extends Error {}

export interface Attachment {
  body?: string | Uint8Array;
  path?: string;
  contentType?: string;
}

export interface StepOptions {
  timeout?: number;
  /** Its error points at the call of the function that has the step. */
  box?: boolean;
  location?: { file: string; line: number; column: number };
}

export interface BegunStep {
  members: { annotations: Annotation[]; attach(name: string, given?: Attachment): Promise<void> };
  end(error?: unknown): void;
}

/** A test that may write files itself expects the folder to be there. For any other, the host makes it when it saves. */
function makeIfAllowed(path: string): void {
  try {
    Deno.mkdirSync(path, { recursive: true });
  } catch { /* It has no permission to write. */ }
}

export class RunningTest {
  readonly annotations: Annotation[];
  readonly errors: unknown[] = [];
  /** The `test.step` calls under way. */
  readonly steps: { title: string }[] = [];
  /** Its process may go on to another file, and is told when it is to end. */
  readonly workerOutlivesFile: boolean = false;
  /** One of its errors came from outside it, and so is not the failure that `test.fail` expects. */
  hasOutsideError = false;
  isTimedOut = false;
  isOver = false;
  #info: object | undefined;
  #timeout: number;
  /** The limit of the part that is running, and when that began. */
  #slot: { limitMs: number; start: number; isShared: boolean };
  readonly #start = performance.now();

  constructor(readonly test: Test, readonly order: TestOrder, readonly readBytes: (path: string) => Promise<unknown>) {
    this.annotations = [...annotationsOf(test)];
    const slowed = this.#has("slow") ? SLOW_FACTOR : 1;
    this.#timeout = (inherited(test, "timeout") ?? order.timeoutMs) * slowed;
    this.#slot = { limitMs: order.timeoutMs, start: this.#start, isShared: false };
    if (this.#timeout !== order.timeoutMs) this.setTimeout(this.#timeout);
  }

  get info(): object {
    return this.#info ??= this.makeInfo();
  }

  get timeout(): number {
    return this.#timeout;
  }

  /** Its fixtures, before any `test.use`. */
  basePool(): Pool {
    return this.test.pool;
  }

  /** Called after its hooks, while it still has its pages. */
  async beforeTearDown(): Promise<void> {}

  /** @throws If it has left something behind whose failure nobody would see. */
  checkLeftovers(): Promise<void> | void {
    const mistake = findAbandonedCall() ?? findUnfinished(expectState().unfinished);
    if (mistake) throw mistake;
  }

  /** Hears of a `test.step`. @returns Members for its info, and what hears of its end. */
  beginStep(_title: string, _site: Error, _options: StepOptions): BegunStep {
    return {
      members: { attach: (name: string, given?: Attachment) => this.attach(name, given), annotations: [] },
      end() {},
    };
  }

  /** Called before its verdict is sent. */
  end(): void {
    this.isOver = true;
  }

  /** Does `work` on a clock of its own, while the test's stands still. */
  async aside<T>(limitMs: number | undefined, work: () => Promise<T>): Promise<T> {
    const [slot, start] = [this.#slot, performance.now()];
    this.#slot = { limitMs: limitMs ?? this.order.timeoutMs, start, isShared: true };
    this.#sendDeadline();
    try {
      return await work();
    } finally {
      this.#slot = { ...slot, start: slot.start + performance.now() - start };
      if (!this.isTimedOut) this.#sendDeadline();
    }
  }

  #has(...types: string[]): boolean {
    return this.annotations.some(({ type }) => types.includes(type));
  }

  get expectedStatus(): "passed" | "failed" | "skipped" {
    return this.#has("skip", "fixme") ? "skipped" : this.#has("fail") ? "failed" : "passed";
  }

  get status(): "passed" | "failed" | "timedOut" | "skipped" {
    if (this.isTimedOut) return "timedOut";
    if (this.errors.length || expectState().softErrors.length) return "failed";
    return this.expectedStatus === "skipped" ? "skipped" : "passed";
  }

  /** Gives what follows a limit of its own, as hooks around a test have. @param isShared It is for a whole suite. */
  restartClock(isShared = false): void {
    this.#slot = { limitMs: this.#timeout, start: performance.now(), isShared };
    this.#sendDeadline();
  }

  setTimeout(ms: number): void {
    this.#slot.limitMs = ms;
    if (!this.#slot.isShared) this.#timeout = ms;
    this.#sendDeadline();
  }

  #sendDeadline(): void {
    const { limitMs, start } = this.#slot;
    send({ type: "deadline", limitMs, leftMs: limitMs ? Math.max(0, start + limitMs - performance.now()) : null });
  }

  modify(kind: ModifierKind, args: unknown[]): void {
    const [condition, description] = args;
    if (typeof condition === "function") {
      throw new TypeError(`Cannot call test.${kind} with a function inside a test\nNext: Pass the condition itself`);
    }
    if (args.length && !condition) return;
    if (kind === "slow" && !this.#has("slow")) this.setTimeout(this.#slot.limitMs * SLOW_FACTOR);
    this.annotations.push({ type: kind, description: description === undefined ? description : `${description}` });
    if (kind === "skip" || kind === "fixme") throw new Skip("The test was skipped");
  }

  /** An attachment becomes a display. */
  async attach(name: string, { body, path, contentType = "" }: Attachment = {}): Promise<void> {
    const content = path === undefined ? body ?? "" : await this.readBytes(path) as Uint8Array;
    const imageType = contentType.startsWith("image/")
      ? contentType
      : /\.(png|jpeg|webp)$/.exec(path ?? "")?.[0].replace(".", "image/");
    if (imageType && typeof content !== "string") {
      return display(`${name}:`, { type: "image", data: content, mimeType: imageType });
    }
    display(`${name}: ${typeof content === "string" ? content : new TextDecoder().decode(content)}`);
  }

  protected describeError(error: unknown): object {
    return { message: `${error}` };
  }

  /** @param more Members that are added, or take the place of the usual ones. */
  protected makeInfo(more: object = {}): object {
    const {
      test,
      order: { id, file, line, retry, repeatEachIndex, workerIndex, parallelIndex, outputDir },
      annotations,
    } = this;
    const describeErrors = () =>
      [...expectState().softErrors, ...this.errors].map((error) => this.describeError(error));
    const modifying = (kind: ModifierKind) => (...args: unknown[]) => this.modify(kind, args);
    const info = {
      title: test.title,
      titlePath: [file, ...titlesOf(test)],
      testId: id,
      tags: tagsOf(test),
      project: { name: "" },
      ...{ file, line, retry, repeatEachIndex, workerIndex, parallelIndex, outputDir, annotations },
      outputPath: (...parts: string[]) => (makeIfAllowed(outputDir), [outputDir, ...parts].join("/")),
      attach: (name: string, given?: Attachment) => this.attach(name, given),
      fn: test.body,
      locks: locksOf(test),
      setTimeout: (ms: number) => this.setTimeout(ms),
      ...{ skip: modifying("skip"), fixme: modifying("fixme"), fail: modifying("fail"), slow: modifying("slow") },
    };
    const live: Record<string, () => unknown> = {
      status: () => this.status,
      expectedStatus: () => this.expectedStatus,
      timeout: () => this.#slot.limitMs,
      duration: () => Math.round(performance.now() - this.#start),
      errors: describeErrors,
      error: () => describeErrors()[0],
    };
    for (const [name, get] of Object.entries(live)) Object.defineProperty(info, name, { get, enumerable: true });
    return closedObject("testInfo", Object.assign(info, more));
  }
}
