/** Lives in a session of cmux's REPL, which is a bare JavaScript context in the app and no page. */
import type { ReplDialog, ReplPage, ReplTabs } from "./api.ts";
import { MARKS, type NativeCall, type News, type Order, type TabEvent, type Turn } from "./wire.ts";

/** How long a turn waits for its orders. Meanwhile no other can begin. */
const TURN_MS = 100;
/** cmux cuts a cell's output at 3,200,000 characters. */
const PIECE_CHARS = 2_000_000;

function toAscii(json: string): string {
  return json.replace(/[^ -~]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

class Resident {
  readonly #pages = new Map<string, Promise<ReplPage>>();
  /** By tab, the end of its latest input. */
  readonly #inputs = new Map<string, Promise<unknown>>();
  /** By order, what ends an input that is under way. */
  readonly #sending = new Map<number, () => void>();
  readonly #dialogs = new Map<number, ReplDialog>();
  #nextId = 0;
  #news: News[] = [];
  #unsent = "";
  #onNews: ((news: News) => void) | undefined;
  #latest: { number: number; line: Promise<string> } | undefined;

  /** @param takesChoosers Whether file choosers are kept from opening. */
  constructor(readonly tabs: ReplTabs, readonly takesChoosers: boolean) {}

  turn(turn: Turn): Promise<string> {
    if (turn.number !== this.#latest?.number) this.#latest = { number: turn.number, line: this.#take(turn) };
    return this.#latest.line;
  }

  async #take({ orders, withdrawn }: Turn): Promise<string> {
    for (const order of orders) this.#start(order);
    for (const id of withdrawn) this.#sending.get(id)?.();
    const awaited = new Set(orders.filter(({ isStanding }) => !isStanding).map(({ id }) => id));
    if (awaited.size && !this.#unsent) await this.#waitFor(awaited);
    this.#unsent ||= toAscii(JSON.stringify(this.#news.splice(0)));
    const piece = this.#unsent.slice(0, PIECE_CHARS);
    this.#unsent = this.#unsent.slice(PIECE_CHARS);
    return MARKS.start + piece + (this.#unsent ? MARKS.more : MARKS.end);
  }

  /** Other news ends the wait too, since these orders may depend on the driver's answer to it. */
  #waitFor(awaited: Set<number>): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.#onNews = undefined;
        resolve();
      };
      const timer = setTimeout(end, this.#news.length ? 0 : TURN_MS);
      this.#onNews = (news) => {
        if (!("order" in news) || !awaited.delete(news.order) || !awaited.size) end();
      };
    });
  }

  #tell(news: News): void {
    this.#news.push(news);
    this.#onNews?.(news);
  }

  #start(order: Order): void {
    const { id, tab, task, isStanding } = order;
    const isQueued = !isStanding && (task.do === "input" || task.do === "call");
    const done = Promise.all([this.#pageOf(tab), isQueued && this.#inputs.get(tab)])
      .then(([page]) => this.#perform(page, order))
      .then(
        (value) => this.#tell({ order: id, value }),
        (error) => this.#tell({ order: id, error: { code: `${error?.code ?? ""}`, message: `${error?.message}` } }),
      );
    if (task.do !== "input") return;
    // A page that hangs never takes its input, and the calls that would get it going again must not wait for that.
    const ended = new Promise<void>((resolve) => {
      const end = () => (this.#sending.delete(id), resolve());
      this.#sending.set(id, end);
      done.then(end);
    });
    this.#inputs.set(tab, ended);
  }

  async #perform(page: ReplPage, { id, task }: Order): Promise<unknown> {
    const call = ([name, params]: NativeCall) => page._session.call(name, { ...params, targetId: page.id });
    switch (task.do) {
      case "attach":
        return;
      case "call":
        return await call(task.call);
      case "input":
        for (const each of task.calls) if (this.#sending.has(id)) await call(each);
        return;
      case "screenshot":
        return (await page.screenshot()).toString("base64");
      case "resize":
        return await page.setViewportSize({ width: task.width, height: task.height });
      case "listCookies":
        return await page.context().cookies();
      case "addCookies":
        return await page.context().addCookies(task.cookies);
      case "answerDialog": {
        const dialog = this.#dialogs.get(task.dialog);
        this.#dialogs.delete(task.dialog);
        return await (task.answer.accepted ? dialog?.accept(task.answer.promptText) : dialog?.dismiss());
      }
    }
  }

  #pageOf(tab: string): Promise<ReplPage> {
    const attach = async () => {
      await this.tabs.use(tab);
      return this.#watch(await this.tabs.get(tab));
    };
    if (!this.#pages.has(tab)) this.#pages.set(tab, attach());
    return this.#pages.get(tab)!;
  }

  /** In a tab that it has only attached to, a session gets what it has listeners for. */
  #watch(page: ReplPage): ReplPage {
    const tell = (event: TabEvent) => this.#tell({ tab: page.id, event });
    page.on("crash", () => tell({ type: "crash" }));
    page.on("close", () => tell({ type: "close" }));
    page.on("response", (response) => tell({ type: "response", url: response.url(), status: response.status() }));
    page.on("requestfailed", (request) => {
      if (request.resourceType() === "document") tell({ type: "documentFailed", url: request.url() });
    });
    page.on("popup", (popup) => {
      this.#pages.set(popup.id, Promise.resolve(this.#watch(popup)));
      tell({ type: "popup", popup: popup.id, url: popup.url() });
    });
    page.on("dialog", (opened) => {
      const id = this.#nextId++;
      this.#dialogs.set(id, opened);
      const dialog = { type: opened.type(), message: opened.message(), defaultValue: opened.defaultValue() };
      tell({ type: "dialog", id, dialog });
    });
    page.on("download", async (download) => {
      const id = this.#nextId++;
      tell({ type: "download", id, url: download.url(), filename: download.suggestedFilename() });
      try {
        const error = await download.failure();
        tell({ type: "downloaded", id, ...error ? { error } : { path: await download.path() } });
      } catch (error) {
        tell({ type: "downloaded", id, error: `${error}` });
      }
    });
    // Our hook has missed this one, and only the user could answer cmux's own panel.
    if (this.takesChoosers) {
      page.on("filechooser", (chooser) => {
        tell({ type: "chooserDismissed" });
        chooser.cancel().catch(() => {});
      });
    }
    return page;
  }
}

export default (tabs: ReplTabs, takesChoosers: boolean): Pick<Resident, "turn"> => new Resident(tabs, takesChoosers);
