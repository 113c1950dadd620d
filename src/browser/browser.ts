/** The top of the object tree: Browser > Context > Tab > Frame > Handle. Each is disposed of with its parent. */
import { Emitter } from "../base/emitter.ts";
import type { Progress } from "../base/progress.ts";
import { ActionClock } from "../tab/arrivals.ts";
import type { Backend, ContextOptions, Seat } from "../tab/driver.ts";
import type { Tab } from "../tab/tab.ts";
import { Context } from "./context.ts";

/** One spec's share of a backend. Disposing of it closes what it opened, and leaves the backend to other specs. */
export class Browser implements AsyncDisposable {
  readonly events: Emitter<{ tab: Tab }> = new Emitter();
  readonly clock: ActionClock = new ActionClock();
  readonly contexts: Context[] = [];
  /** Of all contexts, in the order opened, closed ones included. */
  readonly tabs: Tab[] = [];
  /** The tab of the latest call, or the one that opened it. */
  lastUsed: Tab | undefined;
  /** The context that the spec began with. A browser that serves one test after another has a new one for each. */
  own!: Context;
  readonly #openings: Promise<Context>[] = [];

  constructor(readonly backend: Backend) {}

  /** @param isEmpty It has no page until one is asked for. Any other is the spec's own. @throws {EnvironmentError} */
  newContext(progress: Progress, options: ContextOptions, isEmpty = false, seat?: Seat): Promise<Context> {
    const opening = (seat ?? this.backend).open(progress, options).then((driver) => {
      const context = new Context(driver, this.clock, options.baseUrl);
      this.contexts.push(context);
      Object.assign(context, { isEmpty, proxy: options.proxy });
      if (!isEmpty) this.#adopt((this.own = context).firstTab);
      context.events.on("page", (tab) => this.#adopt(tab));
      return context;
    });
    this.#openings.push(opening);
    return opening;
  }

  #adopt(tab: Tab): void {
    this.tabs.push(tab);
    this.events.emit("tab", tab);
  }

  /** The tab that the spec began with. */
  get firstTab(): Tab {
    return this.own.firstTab;
  }

  get openTabs(): Tab[] {
    return this.tabs.filter(({ closed }) => !closed.aborted);
  }

  contextOf(tab: Tab): Context {
    return this.contexts.find(({ tabs }) => tabs.includes(tab))!;
  }

  /** A context that is still opening is waited for, and then closed too. */
  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#openings.map((opening) => opening.then((each) => each[Symbol.asyncDispose](), () => {})));
  }
}
