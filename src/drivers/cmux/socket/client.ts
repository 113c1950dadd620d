import * as z from "zod";
import { TabspecError } from "../../../base/errors.ts";
import { LineTooLongError } from "../../../base/lines.ts";
import type { Progress } from "../../../base/progress.ts";
import type { Access } from "./access.ts";
import { browserDisabled, CmuxError, LostReplyError, NotSentError, withAdvice } from "./errors.ts";
import type { Meter } from "./meter.ts";
import { type Limits, Pool } from "./pool.ts";
import { encodeRequest, type Request } from "./wire.ts";

export interface RequestOptions {
  /** Sending it twice does no harm, so it may be sent again after a lost reply. */
  repeatable?: boolean;
  /** It only waits for the page's events, so a meter counts it apart. */
  isStanding?: boolean;
}

export interface CmuxClient extends AsyncDisposable {
  /** The socket's path or host:port. */
  readonly address: string;
  readonly isRelay: boolean;
  /** The most bytes that one encoded request may have. A larger one is refused before sending. */
  readonly maxRequestBytes: number;
  /** Whether a connection can be spared for one more standing request. If not, poll. */
  readonly mayStand: boolean;
  /**
   * Calls `method`. Requests run side by side, and only `progress` limits the wait for a reply.
   *
   * @throws {CmuxError | LostReplyError | EnvironmentError}
   */
  request<T>(
    progress: Progress,
    method: string,
    params: Record<string, unknown>,
    result: z.ZodType<T>,
    options?: RequestOptions,
  ): Promise<T>;
}

const MAX_RELAY_REQUEST_BYTES = 16 * 1024 - 256;
/** The margin leaves room for the capability prefix. */
const MAX_LOCAL_REQUEST_BYTES = 16 * 1024 * 1024 - 4096;
const MAX_RESENDS = 2;
const DEFAULT_RETRY_MS = 100;
const MIN_RETRY_MS = 5;
const BUSY_CODES = ["overloaded", "rate_limited"];
const RETRY_HINT = z.object({ retryable: z.boolean().optional(), retry_after_ms: z.number().optional() });

/** How long cmux asks us to wait before trying again, if it does. */
function retryDelay({ code, data }: CmuxError, repeatable: boolean): number | undefined {
  const hint = RETRY_HINT.safeParse(data).data;
  // A timeout that says whether to retry is the app's main thread being busy. Any other is the method's own.
  const isAppBusy = code === "timeout" && hint?.retryable !== undefined;
  const didNothing = isAppBusy ? hint.retryable : BUSY_CODES.includes(code) && hint?.retryable !== false;
  const isInvited = isAppBusy || (hint?.retry_after_ms !== undefined && hint.retryable !== false);
  if (!didNothing && !(repeatable && isInvited)) return undefined;
  return Math.max(hint?.retry_after_ms ?? DEFAULT_RETRY_MS, MIN_RETRY_MS);
}

function maySendAgain(error: unknown, repeatable: boolean): boolean {
  if (error instanceof NotSentError) return true;
  return repeatable && error instanceof LostReplyError && !(error.cause instanceof LineTooLongError);
}

/** With its browser off, cmux hands the URL to the system's browser and still answers `ok`. */
function saysBrowserDisabled(result: unknown): boolean {
  return typeof result === "object" && result !== null && "browser_disabled" in result &&
    result.browser_disabled === true;
}

export class PooledClient implements CmuxClient {
  readonly address: string;
  readonly isRelay: boolean;
  readonly maxRequestBytes: number;
  readonly #pool: Pool;
  readonly #busyMs: number;

  constructor(access: Access, limits: Limits, readonly meter?: Meter) {
    this.address = access.address;
    this.isRelay = access.isRelay;
    this.maxRequestBytes = access.isRelay ? MAX_RELAY_REQUEST_BYTES : MAX_LOCAL_REQUEST_BYTES;
    this.#pool = new Pool(access, limits);
    this.#busyMs = limits.busyMs;
  }

  get mayStand(): boolean {
    return this.#pool.mayStand;
  }

  async request<T>(
    progress: Progress,
    method: string,
    params: Record<string, unknown>,
    result: z.ZodType<T>,
    options: RequestOptions = {},
  ): Promise<T> {
    const request = encodeRequest(method, params);
    if (request.line.length > this.maxRequestBytes) {
      const limit = `${this.isRelay ? "the relay" : "cmux"} takes at most ${this.maxRequestBytes}`;
      throw new TabspecError(`Cannot send ${method}: it has ${request.line.length} bytes, and ${limit}`);
    }
    const answer = await this.#deliver(progress, request, options);
    if (saysBrowserDisabled(answer)) throw browserDisabled();
    const parsed = result.safeParse(answer);
    if (parsed.success) return parsed.data;
    const faults = parsed.error.issues.slice(0, 3)
      .map(({ path, message }) => `${["result", ...path.map(String)].join(".")}: ${message}`);
    throw new TabspecError(`Cannot understand cmux's reply to ${method}: ${faults.join("; ")}`, {
      next: "This version of cmux may be newer or older than tabspec knows: update both",
    });
  }

  async #deliver(progress: Progress, request: Request, options: RequestOptions): Promise<unknown> {
    const { repeatable = false, isStanding = false } = options;
    for (let resends = 0, waitedMs = 0;;) {
      try {
        const reply = this.#pool.send(progress, request, isStanding);
        return await (this.meter?.count(reply, isStanding) ?? reply);
      } catch (error) {
        if (maySendAgain(error, repeatable) && resends++ < MAX_RESENDS) continue;
        if (!(error instanceof CmuxError)) throw error;
        const delay = retryDelay(error, repeatable);
        if (delay === undefined || (waitedMs += delay) > this.#busyMs) {
          throw withAdvice(error, request.method, this.isRelay);
        }
        progress.log(`cmux is busy (${error.code})`);
        await progress.sleep(delay);
      }
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    this.#pool[Symbol.dispose]();
    return Promise.resolve();
  }
}
