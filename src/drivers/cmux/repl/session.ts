/** One session of cmux's REPL. Any number of orders are under way in it at once, though it runs one cell at a time. */
import { setImmediate } from "node:timers/promises";
import { assetText } from "../../../base/assets.ts";
import { Changes, Emitter } from "../../../base/emitter.ts";
import { TabspecError } from "../../../base/errors.ts";
import { attemptWithin, Progress } from "../../../base/progress.ts";
import type { Order, TabEvent, Task, Turn } from "../../../page/repl/wire.ts";
import { type CmuxClient, CmuxError } from "../socket/mod.ts";
import { anyResult } from "../surface.ts";
import { runCell, SESSION_PREFIX } from "./cells.ts";
import { newsSchema } from "./news.ts";

const RESET_PATIENCE_MS = 5000;
/** Between two looks for news: at most `busy` while a script is at work, and `idle` in a tab that is only kept. */
const LOOK_MS = { least: 2, busy: 40, idle: 250 };

interface Open extends PromiseWithResolvers<unknown> {
  order: Order;
}

export class ReplSession implements AsyncDisposable {
  readonly events: Emitter<{ event: { tab: string; event: TabEvent } }> = new Emitter();
  /** The workspace of its tabs. It must be set before the first order. */
  workspace: string | undefined;
  /** Set while cmux may have the session. */
  #name: string | undefined;
  #turns = 0;
  #nextOrder = 0;
  #outbox: Order[] = [];
  readonly #withdrawn: number[] = [];
  readonly #open = new Map<number, Open>();
  readonly #interludes: (() => Promise<void>)[] = [];
  readonly #ordered = new Changes();
  #lastOrderAt = 0;
  #lastNewsAt = 0;
  #running: Promise<void> | undefined;
  readonly #life = new Progress();

  constructor(readonly client: CmuxClient, readonly takesChoosers: boolean) {}

  /** @throws {CmuxError} With the REPL's own code, such as `stale` or `closed`. */
  async order(progress: Progress, tab: string, task: Task, isStanding = false): Promise<unknown> {
    for (const { signal } of [progress, this.#life]) signal.throwIfAborted();
    const order = { id: this.#nextOrder++, tab, task, isStanding };
    const open = { order, ...Promise.withResolvers() };
    this.#open.set(order.id, open);
    this.#outbox.push(order);
    if (!isStanding) this.#lastOrderAt = performance.now();
    this.#running ??= this.#run();
    this.#ordered.notify();
    try {
      return await progress.race(open.promise);
    } finally {
      if (this.#open.delete(order.id)) this.#withdraw(order);
    }
  }

  #withdraw(order: Order): void {
    if (this.#outbox.includes(order)) this.#outbox = this.#outbox.filter((other) => other !== order);
    else if (order.task.do === "input") this.#withdrawn.push(order.id);
  }

  /** Ends the session once nothing is under way, does `work`, and goes on in a new one. */
  meanwhile<T>(progress: Progress, work: () => Promise<T>): Promise<T> {
    const { promise, resolve, reject } = Promise.withResolvers<T>();
    this.#interludes.push(() => work().then(resolve, reject));
    this.#ordered.notify();
    return progress.race(this.#life.race(promise));
  }

  async #run(): Promise<void> {
    try {
      while (true) {
        // Orders that are given together, as an input and the look at its effect, share a turn.
        await this.#life.race(setImmediate());
        if (this.#interludes.length && !this.#isBusy) await this.#stepAside();
        await this.#takeTurn();
        if (!this.#outbox.length) await this.#life.sleep(this.#pauseMs, this.#ordered.next());
      }
    } catch (error) {
      this.#life.abort(error);
      for (const { reject } of this.#open.values()) reject(this.#life.signal.reason);
    }
  }

  get #sent(): Open[] {
    return [...this.#open.values()].filter(({ order }) => !this.#outbox.includes(order));
  }

  get #isBusy(): boolean {
    return this.#sent.some(({ order }) => !order.isStanding);
  }

  /** No cell waits for news, since it would hold up the next order. News tends to follow news, so the pauses grow. */
  get #pauseMs(): number {
    const [sinceOrder, sinceNews] = [this.#lastOrderAt, this.#lastNewsAt].map((at) => performance.now() - at);
    const whileBusy = Math.min(Math.min(sinceOrder!, sinceNews!) / 4, LOOK_MS.busy);
    return Math.max(LOOK_MS.least, whileBusy, Math.min(sinceOrder! / 100, LOOK_MS.idle));
  }

  async #stepAside(): Promise<void> {
    await this.#reset();
    for (const work of this.#interludes.splice(0)) await work();
    this.#outbox.push(...this.#sent.map(({ order }) => order));
  }

  async #takeTurn(): Promise<void> {
    let json = "";
    for (let hasMore = true; hasMore;) {
      const turn: Turn = {
        number: this.#turns++,
        orders: this.#outbox.splice(0),
        withdrawn: this.#withdrawn.splice(0),
      };
      const isFirst = !this.#name;
      const start = isFirst
        ? `const tabspec = ${assetText("repl_resident.js")}(tabs, ${this.takesChoosers});`
        : 'if (typeof tabspec === "undefined") throw new Error("our session was reset, or idle for too long");';
      const cell = {
        code: `${start}console.log(await tabspec.turn(${JSON.stringify(turn)}));`,
        session: this.#name ??= SESSION_PREFIX + crypto.randomUUID(),
        workspace_id: this.workspace,
      };
      // It is seen through, or it might reach cmux after the reset and begin the session anew.
      using progress = this.#life.outliving(RESET_PATIENCE_MS);
      const isStanding = turn.orders.every((order) => order.isStanding);
      const answer = await runCell(progress, this.client, cell, { repeatable: !isFirst, isStanding });
      json += answer.piece;
      hasMore = answer.hasMore;
    }
    for (const news of newsSchema.parse(JSON.parse(json))) {
      this.#lastNewsAt = performance.now();
      if ("event" in news) this.events.emit("event", news);
      else {
        const open = this.#open.get(news.order);
        this.#open.delete(news.order);
        if ("error" in news) open?.reject(new CmuxError(news.error.code, news.error.message));
        else open?.resolve(news.value);
      }
    }
  }

  async #reset(): Promise<void> {
    const session = this.#name;
    this.#name = undefined;
    if (!session) return;
    const params = { session, workspace_id: this.workspace };
    await attemptWithin(
      RESET_PATIENCE_MS,
      (progress) => this.client.request(progress, "browser.repl.reset", params, anyResult, { repeatable: true }),
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#life.abort(new TabspecError("the tab was closed"));
    await this.#running;
    await this.#reset();
  }
}
