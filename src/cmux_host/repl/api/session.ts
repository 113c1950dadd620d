/** The way to the native calls, which a cell reaches as `page._session`. */
import type { Bridge, NativeEvent, ToApi } from "../wire.ts";

const LAZY = "lazy:";
const POLL_MS = 25;

export const sleep = (ms: number) => new Promise<void>((resolve) => setTimeout(resolve, ms));

export function refuse(name: string): never {
  throw Object.assign(new Error(`${name} is not imitated by tabspec's cmux host`), { code: "unsupported" });
}

/** Members that the app has and the host does not. */
export function refusing(prefix: string, names: string[]): Record<string, () => never> {
  return Object.fromEntries(names.map((name) => [name, () => refuse(prefix + name)]));
}

/** Refuses the options that are not among `known`. */
export function only<Options extends object>(title: string, options: Options, ...known: (keyof Options)[]): Options {
  for (const name in options) if (options[name] !== undefined && !known.includes(name)) refuse(`${title}'s ${name}`);
  return options;
}

export function timeoutError(title: string, ms: number, detail = ""): Error {
  return Object.assign(new Error(`${title}: Timeout ${ms}ms exceeded.${detail}`), { name: "TimeoutError" });
}

export class Session<Page extends { id: string; _onEvent(news: NativeEvent): void }> {
  readonly pages = new Map<string, Page>();
  timeouts = { action: 30_000, navigation: 30_000 };
  readonly #pending = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  readonly #openings = new Map<Page, Promise<void>>();
  #count = 0;

  constructor(readonly bridge: Bridge, readonly createPage: (id: string) => Page) {}

  pageFor(id: string): Page {
    return this.pages.get(id) ?? this.pages.set(id, this.createPage(id)).get(id)!;
  }

  /** It gets its tab at its first call. */
  lazyPage(): Page {
    return this.pageFor(LAZY + ++this.#count);
  }

  async call<Result = unknown>(name: string, params: Record<string, unknown> = {}): Promise<Result> {
    const lazy = typeof params.targetId === "string" && params.targetId.startsWith(LAZY) &&
      this.pages.get(params.targetId);
    if (lazy) await (this.#openings.get(lazy) ?? this.#openings.set(lazy, this.#open(lazy)).get(lazy));
    const json = JSON.stringify(lazy ? { ...params, targetId: lazy.id } : params);
    const id = ++this.#count;
    return await new Promise<unknown>((resolve, reject) => {
      this.#pending.set(id, { resolve, reject });
      this.bridge.send({ type: "call", id, name, json });
    }) as Result;
  }

  async #open(page: Page): Promise<void> {
    const { targetId } = await this.call<{ targetId: string }>("tabs.open");
    this.pages.delete(page.id);
    this.pages.set(page.id = targetId, page);
  }

  receive(message: ToApi): void {
    if (message.type === "event") {
      const payload = JSON.parse(message.json);
      const page = message.name === "tab.created" ? this.pageFor(payload.targetId) : this.pages.get(payload.targetId);
      return page?._onEvent({ ...payload, event: message.name });
    }
    const call = this.#pending.get(message.id);
    this.#pending.delete(message.id);
    if (message.type === "result") call?.resolve(JSON.parse(message.json ?? "null"));
    else call?.reject(Object.assign(new Error(message.message), { code: message.code, name: message.name }));
  }

  /** Asks until the answer is not a string, which says what is lacking. A navigation is a reason to ask again. */
  async poll<T extends object>(
    title: string,
    ms = this.timeouts.action,
    attempt: () => Promise<T | string>,
  ): Promise<T> {
    let lack = "the page did not answer";
    let isOver = false;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const late = new Promise<never>((_, reject) => {
      if (ms) timer = setTimeout(() => reject(timeoutError(title, ms, `\n  - ${lack}`)), ms);
    });
    const ask = async (): Promise<T> => {
      const answer = await attempt().catch((error) =>
        error.code === "stale" ? String(error.message) : Promise.reject(error)
      );
      if (typeof answer !== "string") return answer;
      lack = answer;
      await sleep(POLL_MS);
      return isOver ? late : ask();
    };
    return await Promise.race([ask(), late]).finally(() => {
      isOver = true;
      clearTimeout(timer);
    });
  }
}
