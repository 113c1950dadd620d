/** Runs scripts in a surface's page, and keeps hearing from it, across navigations and under any CSP. */
import * as z from "zod";
import { Changes, Emitter } from "../../base/emitter.ts";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import {
  HOOK_GLOBAL,
  type JobResult,
  type Line,
  type Mail,
  MAIN_FRAME,
  type Reply,
  type Visit,
} from "../../page/cmux/wire.ts";
import { unsupported } from "../../tab/capabilities.ts";
import { DocumentGoneError, FrameGoneError } from "../../tab/driver.ts";
import { CrashWatch, hasDeadView, PAGE_CRASHED, PAGE_REPLACED } from "./crash_watch.ts";
import { Inbox } from "./inbox.ts";
import { replySchema } from "./replies.ts";
import { HUB, visitScript } from "./scripts.ts";
import { CmuxError, encodedLength } from "./socket/mod.ts";
import { anyResult, hasCode, type Surface } from "./surface.ts";

/** cmux gives a script 10 s, and then may replace the page. A short wait leaves a busy page most of that. */
const LISTEN_MS = 3000;
/** How often we ask when no connection can be spared for waiting. */
const POLL_MS = 50;
/** A job that takes longer posts its result instead, so that no reply is pending when the page navigates. */
const JOB_MS = 300;
/** While a document is on its way out a reply may never come, so we ask often and briefly. */
const UNSETTLED = { everyMs: 10, patienceMs: 1500 };
/** The last words of a document may come a moment after the first of the next. */
export const LAST_WORDS_MS = 60;
/** Room for the courier and the envelope around a job. */
const OVERHEAD_BYTES = 5120;

const evalResult = z.object({ value: z.string() });

interface Ticket extends PromiseWithResolvers<JobResult> {
  frameId: string;
  startedIn?: string;
}

export interface ChannelOptions {
  /** On a surface of the user's, who we are. */
  holder?: string;
  /** If given, the channel goes on after cmux has replaced a page that hung or crashed. */
  onReplaced?(): void;
}

export interface ChannelEvents {
  frames: Mail["frames"];
  /** A line is current unless its document has been replaced. */
  line: { line: Line; isCurrent: boolean };
  lost: string;
}

function toError(message: string): Error {
  if (/cross-origin|SecurityError/i.test(message)) return unsupported("crossOriginFrames");
  if (/unsafe-eval|Content Security Policy/i.test(message)) return unsupported("evalUnderCsp");
  if (message.includes("frame is gone")) return new FrameGoneError();
  return message.includes("pieces are gone") ? new DocumentGoneError() : new TabspecError(`the page threw ${message}`);
}

export class PageChannel implements Disposable {
  readonly events: Emitter<ChannelEvents> = new Emitter();
  /** The top document, as the hook in it calls itself. */
  doc = "";
  /** The document in which the latest job ran. */
  lastJobDoc = "";
  /** What the current and every later document must have run. */
  readonly startScripts: string[] = [];
  #isUnsettled = false;
  #sequence = 0;
  #loss: TabspecError | undefined;
  /** A page that we attach to remembers the tickets of those before us. */
  readonly #ticketPrefix = crypto.randomUUID().slice(0, 8);
  #nextTicket = 0;
  readonly #retired = new Set<string>();
  readonly #inbox = new Inbox();
  readonly #crashWatch = new CrashWatch();
  readonly #tickets = new Map<string, Ticket>();
  readonly #unsettling = new Changes();
  readonly #settling = new Changes();
  readonly #life = new Progress();

  constructor(readonly surface: Surface, readonly canIsolate: boolean, readonly options: ChannelOptions = {}) {}

  /** Set while the top document is expected to be replaced. */
  set isUnsettled(value: boolean) {
    if (value === this.#isUnsettled) return;
    this.#isUnsettled = value;
    (value ? this.#unsettling : this.#settling).notify();
  }

  /** A new surface refuses scripts until it has a document, and cmux waits only 3 s for that. */
  async waitForFirstDocument(progress: Progress): Promise<void> {
    await progress.poll(() =>
      this.surface.request(progress, "browser.eval", { script: '""' }, evalResult, true)
        .catch((error) => this.#rethrow(error))
        .catch((error) => error instanceof DocumentGoneError ? undefined : Promise.reject(error))
    );
  }

  async addStartScripts(progress: Progress, scripts: readonly string[]): Promise<void> {
    for (const script of scripts) {
      await this.surface.request(progress, "browser.addinitscript", { script }, anyResult)
        .catch((error) => this.#rethrow(error));
      this.startScripts.push(script);
    }
  }

  /** Runs an expression in the top document's own world. `wait` inlines its condition, so no CSP stands in the way. */
  async inline(progress: Progress, expression: string): Promise<void> {
    const params = { function: `(${expression}, true)`, timeout_ms: LISTEN_MS };
    await this.surface.request(progress, "browser.wait", params, anyResult).catch((error) => this.#rethrow(error));
  }

  /** Fetches what the page has logged. False if it had no log yet. */
  async collect(progress: Progress, waitMs = 0): Promise<boolean> {
    const { mail } = await this.#visit(progress, { waitMs });
    // A document that began before our scripts were added, or that has been opened anew.
    if (!mail) await this.#restart(progress);
    return !!mail;
  }

  /** `document.open()` drops all listeners, and only WebKit runs the start scripts again by itself. */
  async #restart(progress: Progress): Promise<void> {
    for (const script of this.startScripts) await this.inline(progress, script);
    if (!(await this.#visit(progress, { waitMs: 0 })).mail) return;
    this.#unsettling.notify();
    this.#settling.notify();
  }

  /** Keeps a request out, which the page answers as soon as it has something to say. */
  async listen(): Promise<void> {
    this.#standBy();
    while (!this.#life.signal.aborted) {
      using round = new Progress(this.#life.signal, this.#isUnsettled ? UNSETTLED.patienceMs : undefined);
      try {
        if (this.#isUnsettled) {
          await this.collect(round);
          if (this.#isUnsettled) await round.sleep(UNSETTLED.everyMs);
        } else if (!this.surface.client.mayStand) {
          await this.collect(round);
          await round.sleep(POLL_MS);
        } else {
          // When the page begins to leave, this request is left to bring its last words, if it can.
          await Promise.race([this.collect(this.#life, LISTEN_MS), this.#unsettling.next()]);
        }
      } catch (error) {
        if (round.signal.aborted) continue;
        if (!(error instanceof DocumentGoneError)) return this.#lose(error);
        await round.sleep(UNSETTLED.everyMs).catch(() => {});
      }
    }
  }

  /**
   * Keeps a second request out, which only the page's leaving answers. Between two of the first kind there is a gap,
   * and what a page logs then cannot follow it to another origin.
   */
  async #standBy(): Promise<void> {
    while (!this.#life.signal.aborted) {
      const changed = this.#settling.next();
      const waiting = this.#isUnsettled
        ? changed
        : this.surface.client.mayStand
        ? this.#visit(this.#life, { waitMs: LISTEN_MS, isStandby: true })
        : this.#life.sleep(POLL_MS);
      await this.#life.race(Promise.race([waiting, changed])).catch(() => this.#life.sleep(LAST_WORDS_MS)).catch(
        () => {},
      );
    }
  }

  /**
   * Runs `job` in our world of the top document.
   *
   * @param frameId The frame whose going away ends the job.
   * @returns Undefined if the document is no longer `onlyIn`.
   */
  async runInAgent(
    progress: Progress,
    job: string,
    frameId = MAIN_FRAME,
    onlyIn?: string,
  ): Promise<string | undefined> {
    return await this.#withTicket(progress, frameId, async (ticket) => {
      const fitting = this.#fits(job) ? job : `eval(${await this.#sendPieces(progress, ticket, job)})`;
      const { doc } = this;
      const { result, mail, wasSkipped } = await this.#visit(progress, { ticket, onlyIn, waitMs: JOB_MS }, fitting)
        .catch(async (error) => {
          if (error instanceof DocumentGoneError && error.cause instanceof CmuxError) {
            await this.#confirmGone(progress, doc, error.cause);
          }
          throw error;
        });
      this.lastJobDoc = mail?.doc ?? "";
      if (!result && !mail) throw new DocumentGoneError();
      if (!mail) {
        await this.#restart(progress).catch((error) => error instanceof DocumentGoneError || Promise.reject(error));
      }
      return wasSkipped ? "skipped" : result;
    });
  }

  async runInPage(progress: Progress, expression: string, frameId: string): Promise<string> {
    return (await this.#withTicket(progress, frameId, async (ticket) => {
      const job = frameId === MAIN_FRAME ? `() => (${expression}\n)` : JSON.stringify(expression);
      const { doc } = this;
      if (this.#fits(job)) {
        const start = `typeof ${HOOK_GLOBAL} === "undefined" || ${HUB}.run("${ticket}", ${job}, "${frameId}")`;
        // cmux's own script around ours breaks on a page that has replaced Promise. Then the courier hands the job over.
        const hasFailed = await this.inline(progress, start).catch((error) =>
          error instanceof DocumentGoneError || Promise.reject(error)
        );
        if (!hasFailed) return;
      }
      const source = await this.#sendPieces(progress, ticket, expression);
      const handOver = `courier.delegate("${ticket}", ${source}, "${frameId}")`;
      const { result } = await this.#visit(progress, { waitMs: JOB_MS, onlyIn: doc }, handOver);
      if (result && "error" in result) return result;
    }))!;
  }

  /** cmux has one code for a script that a navigation cut off and for one that it gave up on, which may not have run. */
  async #confirmGone(progress: Progress, doc: string, cause: CmuxError): Promise<void> {
    const hasLeft = () => this.doc !== doc;
    await progress.poll(async () =>
      hasLeft() || await this.collect(progress).then(
        (hasHeard) => hasHeard || undefined,
        (error) => error instanceof DocumentGoneError ? undefined : Promise.reject(error),
      )
    );
    if (!hasLeft()) throw new TabspecError(`cmux cannot say whether the input arrived: ${cause.message}`, { cause });
  }

  #fits(job: string): boolean {
    return encodedLength(job) + OVERHEAD_BYTES <= this.surface.client.maxRequestBytes;
  }

  /** @returns An expression that gives `source` back, whole. */
  async #sendPieces(progress: Progress, ticket: string, source: string): Promise<string> {
    let count = 0;
    for (let start = 0; start < source.length; count++) {
      const keep = (length: number) =>
        `courier.keep("${ticket}", ${count}, ${JSON.stringify(source.slice(start, start + length))})`;
      let length = this.surface.client.maxRequestBytes - OVERHEAD_BYTES;
      while (!this.#fits(keep(length))) length = Math.floor(length * 0.8);
      await this.#visit(progress, { waitMs: JOB_MS }, keep(length));
      start += length;
    }
    return `courier.join("${ticket}", ${count})`;
  }

  async #withTicket(
    progress: Progress,
    frameId: string,
    start: (ticket: string) => Promise<JobResult | "skipped" | undefined>,
  ): Promise<string | undefined> {
    const name = `${this.#ticketPrefix}t${this.#nextTicket++}`;
    const ticket: Ticket = { frameId, ...Promise.withResolvers<JobResult>() };
    this.#tickets.set(name, ticket);
    try {
      // The posted result may overtake the reply, and the document's end may mean that no reply comes.
      const result = await progress.race(
        Promise.race([start(name).then((early) => early ?? ticket.promise), ticket.promise]),
      );
      if (result === "skipped") return undefined;
      if ("error" in result) throw toError(result.error);
      return result.value;
    } finally {
      this.#tickets.delete(name);
    }
  }

  async #visit(progress: Progress, visit: Partial<Visit> & { waitMs: number }, job?: string): Promise<Reply> {
    const { holder } = this.options;
    const script = visitScript({ ticket: "", ...visit, holder, cursors: this.#inbox.cursors }, job, this.canIsolate);
    const options = { isStanding: visit.waitMs === LISTEN_MS };
    const { value } = await this.surface.request(progress, "browser.eval", { script }, evalResult, !job, options)
      .catch((error) => this.#rethrow(error));
    const reply = replySchema.parse(JSON.parse(value));
    if (reply.mail) this.#receive(reply.mail);
    if (this.#loss) throw this.#loss;
    return reply;
  }

  async #rethrow(error: unknown): Promise<never> {
    if (hasCode(error, "not_found", "invalid_params")) this.#lose(new TabspecError("the tab was closed"));
    if (!hasCode(error, "js_error", "timeout")) throw error;
    // cmux's own words follow the user's language. These are the engine's, which do not.
    if (/unsafe-eval|content security policy/i.test(error.message) && !this.canIsolate) {
      throw unsupported("evalUnderCsp");
    }
    // Our scripts catch their own errors, so any other is the document going away under them.
    if (/SyntaxError/.test(error.message)) throw toError(error.message);
    if (!this.#life.signal.aborted && await hasDeadView(this.surface)) this.#lose(new TabspecError(PAGE_CRASHED));
    throw this.#loss ?? Object.assign(new DocumentGoneError(), { cause: error });
  }

  #lose(cause: unknown): void {
    if (this.#life.signal.aborted) return;
    this[Symbol.dispose]();
    this.#loss = new TabspecError(messageOf(cause), { cause });
    this.events.emit("lost", this.#loss.message);
    this.#endTickets(() => true, this.#loss);
  }

  #receive({ doc, sequence, frames, streams }: Mail): void {
    if (doc !== this.doc && !this.#retired.has(doc)) this.#beginDocument(doc);
    if (doc === this.doc && sequence > this.#sequence) {
      this.#sequence = sequence;
      this.events.emit("frames", frames);
      this.#endTickets(
        ({ frameId, startedIn }) => startedIn === doc && !frames.some(({ id }) => id === frameId),
        new FrameGoneError(),
      );
    }
    for (const stream of streams) {
      for (const line of this.#inbox.take(stream)) {
        if (this.#crashWatch.showsCrash(line, stream.doc, this.doc, this.#isUnsettled)) {
          const { onReplaced } = this.options;
          if (!onReplaced) return this.#lose(new TabspecError(PAGE_REPLACED));
          onReplaced();
        }
        if (line.type === "result") this.#tickets.get(line.ticket)?.resolve(line.result);
        else if (line.type === "started") {
          Object.assign(this.#tickets.get(line.ticket) ?? {}, { startedIn: stream.doc });
        } else this.events.emit("line", { line, isCurrent: stream.doc === this.doc });
        if (line.type === "commit" && line.frame !== MAIN_FRAME) {
          this.#endTickets(({ frameId, startedIn }) => frameId === line.frame && !!startedIn, new DocumentGoneError());
        }
      }
    }
  }

  async #beginDocument(doc: string): Promise<void> {
    this.#retired.add(this.doc);
    [this.doc, this.#sequence] = [doc, 0];
    const earlier = new Set(this.#tickets.values());
    if (!earlier.size) return;
    // A job that was sent a moment ago may have landed in this document, and then it says so by now.
    await attemptWithin(UNSETTLED.patienceMs, async (progress) => {
      await progress.sleep(LAST_WORDS_MS);
      await this.collect(progress);
    }, this.#life.signal);
    this.#endTickets((ticket) => earlier.has(ticket) && ticket.startedIn !== this.doc, new DocumentGoneError());
  }

  #endTickets(isOver: (ticket: Ticket) => boolean, error: Error): void {
    for (const ticket of this.#tickets.values()) if (isOver(ticket)) ticket.reject(error);
  }

  [Symbol.dispose](): void {
    this.#life.abort(new TabspecError("the tab was closed"));
  }
}
