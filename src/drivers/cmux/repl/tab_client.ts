/**
 * The parts that both ways share ask cmux for its methods. A newer cmux denies those on a surface that a REPL session
 * drives, so from then on this does by the REPL what they ask.
 */
import * as z from "zod";
import { TabspecError } from "../../../base/errors.ts";
import { Progress } from "../../../base/progress.ts";
import type { NativeCall, Task } from "../../../page/repl/wire.ts";
import { type CmuxClient, CmuxError, type RequestOptions } from "../socket/mod.ts";
import { anyResult, hasCode } from "../surface.ts";
import type { ReplSession } from "./session.ts";

/** WebKit may never answer a script whose document has gone. One that only waits for events is given up after this, */
const STANDING_PATIENCE_MS = 4000;
/** and any other this long after the next document has come, in which it may have landed. */
const OUTDATED_PATIENCE_MS = 500;
/** Only the call's own deadline ends a navigation. */
const AT_COMMIT = { waitUntil: "commit", timeoutMs: 0 };

const whereabouts = z.object({ workspace_id: z.string() });
const size = z.object({ width: z.number(), height: z.number() });

type Params = Record<string, unknown>;

export class TabClient implements CmuxClient {
  readonly isRelay = false;
  /** What waits does so in the session, and holds no connection. */
  readonly mayStand = true;
  /** What has failed to load, if the next document is blank. */
  failedUrl: string | undefined;
  /** How many of our own navigations have not committed or failed yet. */
  navigations = 0;
  /** Hears that the page has not answered for a while. */
  onSilence: (() => void) | undefined;
  #isOfferingReplacement = false;
  /** Set while the session drives the surface. */
  #tab: string | undefined;
  #size: z.output<typeof size> | undefined;
  readonly #scripts = new Set<Progress>();

  /** @param popup A surface that the session drives from its start. */
  constructor(readonly session: ReplSession, readonly popup?: string) {
    this.#tab = popup;
  }

  get address(): string {
    return this.session.client.address;
  }

  get maxRequestBytes(): number {
    // A script is escaped once more inside a cell.
    return Math.floor(this.session.client.maxRequestBytes / 4);
  }

  async attach(progress: Progress, tab: string): Promise<void> {
    const { session } = this;
    const params = { surface_id: tab };
    session.workspace ??=
      (await session.client.request(progress, "browser.url.get", params, whereabouts, { repeatable: true }))
        .workspace_id;
    this.#tab = tab;
    await this.#restoreSize(progress);
  }

  /** A hidden tab that a session attaches to gets a size of cmux's choosing. */
  #restoreSize(progress: Progress): Promise<unknown> {
    return this.order(progress, this.#size ? { do: "resize", ...this.#size } : { do: "attach" });
  }

  order(progress: Progress, task: Task, isStanding?: boolean): Promise<unknown> {
    return this.session.order(progress, this.#tab!, task, isStanding);
  }

  call(progress: Progress, call: NativeCall, isStanding?: boolean): Promise<unknown> {
    return this.order(progress, { do: "call", call }, isStanding);
  }

  onNewDocument(): void {
    for (const script of this.#scripts) script.limit(OUTDATED_PATIENCE_MS);
    this.#scripts.clear();
  }

  async request<T>(
    progress: Progress,
    method: string,
    params: Params,
    result: z.ZodType<T>,
    options: RequestOptions = {},
  ): Promise<T> {
    if (method === "browser.viewport.set") this.#size = size.safeParse(params).data;
    if (!this.#tab) return await this.session.client.request(progress, method, params, result, options);
    const answer = await this.#answer(progress, method, params, options).catch((error) => {
      throw hasCode(error, "closed") ? new CmuxError("not_found", error.message) : error;
    });
    return result.parse(answer);
  }

  async #answer(progress: Progress, method: string, params: Params, { isStanding }: RequestOptions): Promise<unknown> {
    switch (method.replace(/^browser\./, "")) {
      case "eval":
        return {
          value: await this.#evaluate(progress, "agent", "(script) => (0, eval)(script)", params.script, isStanding),
        };
      case "wait":
        if (await this.#evaluate(progress, "page", `() => !!(${params.function}\n)`, null)) return {};
        throw new CmuxError("timeout", "the condition does not hold");
      case "addinitscript":
        return await this.#useMethod(progress, method, params);
      case "navigate":
        return await this.navigate(progress, ["tab.navigate", { url: params.url }]);
      case "reload":
        return await this.navigate(progress, ["tab.reload", {}]);
      case "back":
        return await this.#traverse(progress, -1);
      case "forward":
        return await this.#traverse(progress, 1);
      // It is asked only about a blank document, which may be cmux's error page.
      case "url.get":
        return { url: this.failedUrl ?? "about:blank" };
      case "screenshot":
        return { png_base64: await this.order(progress, { do: "screenshot" }) };
      case "viewport.set":
        return await this.#restoreSize(progress);
      case "cookies.get":
        return { cookies: this.#toMethodsCookies(await this.order(progress, { do: "listCookies" })) };
      case "cookies.set":
        return await this.order(progress, { do: "addCookies", cookies: params.cookies as unknown[] });
      // The REPL has events for what the others look for: crashes and downloads.
      default:
        throw new CmuxError("not_supported", `cmux's REPL has no ${method}`);
    }
  }

  #toMethodsCookies(cookies: unknown): unknown[] {
    return z.array(z.looseObject({ expires: z.number().nullish() })).parse(cookies)
      .map((cookie) => cookie.expires === -1 ? { ...cookie, expires: null } : cookie);
  }

  async #evaluate(parent: Progress, world: string, source: string, argument: unknown, isStanding?: boolean) {
    using progress = new Progress(parent.signal, isStanding ? STANDING_PATIENCE_MS : undefined);
    if (!isStanding) this.#scripts.add(progress);
    try {
      const call: NativeCall = ["frame.evaluate", { world, source, args: [argument], awaitPromise: true }];
      return await this.call(progress, call, isStanding);
    } catch (error) {
      parent.signal.throwIfAborted();
      if (progress.signal.aborted && isStanding) this.onSilence?.();
      if (progress.signal.aborted) throw new CmuxError("js_error", "the page has not answered");
      throw error instanceof CmuxError && error.code !== "closed" ? new CmuxError("js_error", error.message) : error;
    } finally {
      this.#scripts.delete(progress);
    }
  }

  /** For what the REPL has no way to do. Where the method is denied, the session steps aside for it. */
  async #useMethod(progress: Progress, method: string, params: Params): Promise<void> {
    const send = () => this.session.client.request(progress, method, { ...params, surface_id: this.#tab }, anyResult);
    try {
      await send();
    } catch (error) {
      if (!hasCode(error, "denied")) throw error;
      // A popup is busy loading. Each of its documents gets an init script when the channel finds that missing.
      if (this.popup) return;
      await this.session.meanwhile(progress, send).finally(() => this.#restoreSize(progress));
    }
  }

  /** cmux replaces a page that hangs only when a method has waited for it in vain. */
  async offerReplacement(progress: Progress): Promise<void> {
    if (this.#isOfferingReplacement) return;
    this.#isOfferingReplacement = true;
    await this.#useMethod(progress, "browser.eval", { script: '""' }).catch(() => {});
    this.#isOfferingReplacement = false;
  }

  async navigate(progress: Progress, [name, params]: NativeCall): Promise<unknown> {
    this.navigations++;
    try {
      return await this.call(progress, [name, { ...params, ...AT_COMMIT }]);
    } catch (error) {
      if (!hasCode(error, "invalid")) throw error;
      // Only a failure is followed by an error page. In another language, we wait a little for one in vain.
      const isCancelled = /interrupted/.test(error.message);
      if (!isCancelled && typeof params.url === "string") this.failedUrl ??= params.url;
      const reason = isCancelled ? "cancelled" : error.message.replace(/ at \S+$/, "");
      throw new CmuxError(isCancelled ? "navigation_cancelled" : "navigation_failed", reason);
    } finally {
      this.navigations--;
    }
  }

  async #traverse(progress: Progress, delta: number): Promise<void> {
    // The error page tells of a failure.
    const entry = await this.navigate(progress, ["tab.history", { delta }])
      .catch((error) => hasCode(error, "navigation_failed") || Promise.reject(error));
    if (!entry) throw new TabspecError(`the history has no ${delta < 0 ? "earlier" : "later"} page`);
  }

  /** From now on, requests go to cmux as they are. */
  [Symbol.asyncDispose](): Promise<void> {
    this.#tab = undefined;
    return Promise.resolve();
  }
}
