/** Tabs that last from run to run. Each thread has names of its own, so a capability reaches no other's page. */
import { messageOf } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { say } from "../../report/terminal.ts";
import type { TabSession } from "../../runner/session/tab_session.ts";
import type { Workbench } from "../../runner/session/workbench.ts";
import { HttpError } from "../http/answers.ts";

export interface NamedTab {
  name: string;
  thread?: string;
  session?: TabSession;
  /** Those that are using it, or waiting to. */
  runs: number;
  idleTimer?: ReturnType<typeof setTimeout>;
}

export class NamedTabs implements Disposable {
  readonly #tabs = new Set<NamedTab>();

  constructor(readonly workbench: Workbench, readonly limits: { maxTabs: number; tabIdleMs: number }) {}

  #find(name: string, thread: string | undefined): NamedTab | undefined {
    return [...this.#tabs].find((tab) => tab.name === name && tab.thread === thread);
  }

  list(): Pick<NamedTab, "name" | "thread" | "runs">[] {
    return [...this.#tabs].map(({ name, thread, runs }) => ({ name, thread, runs }));
  }

  /** Keeps the tab from closing until the result is disposed of. @throws {HttpError} 429 */
  reserve(name: string, thread: string | undefined): Disposable & { tab: NamedTab } {
    const { maxTabs, tabIdleMs } = this.limits;
    const tab = this.#find(name, thread) ?? { name, thread, runs: 0 };
    if (!this.#tabs.has(tab) && this.#tabs.size >= maxTabs) {
      const next = "Use one of them, or close one with DELETE /api/tabs/<name>";
      throw new HttpError(429, `Cannot open the tab ${quote(name)}: the limit of ${maxTabs} is reached`, next);
    }
    this.#tabs.add(tab);
    clearTimeout(tab.idleTimer);
    tab.runs++;
    const release = () => {
      if (--tab.runs) return;
      if (tab.session) tab.idleTimer = setTimeout(() => this.#close(tab), tabIdleMs);
      else this.#tabs.delete(tab);
    };
    return { tab, [Symbol.dispose]: release };
  }

  /** For one run at a time. @param note Hears if the tab had been lost. */
  async open(tab: NamedTab, signal: AbortSignal, note: (text: string) => void): Promise<TabSession> {
    if (tab.session?.isClosed) {
      note(`Note: The tab ${quote(tab.name)} was lost with its page and variables, so this is a new one`);
      await this.#closeSession(tab);
    }
    return tab.session ??= await this.workbench.openTab({ signal });
  }

  /** @throws {HttpError} 404 or 409 */
  async close(name: string, thread: string | undefined): Promise<void> {
    const tab = this.#find(name, thread);
    if (!tab) throw new HttpError(404, `There is no tab ${quote(name)}`, "GET /api/tabs lists them");
    if (tab.runs) {
      throw new HttpError(409, `Cannot close the tab ${quote(name)}: it is in use`, "Cancel its runs first");
    }
    await this.#close(tab);
  }

  #close(tab: NamedTab): Promise<void> {
    clearTimeout(tab.idleTimer);
    this.#tabs.delete(tab);
    return this.#closeSession(tab);
  }

  async #closeSession(tab: NamedTab): Promise<void> {
    const { session } = tab;
    tab.session = undefined;
    if (session) await this.workbench.closeTab(session).catch((error) => say(messageOf(error)));
  }

  /** The workbench closes the tabs themselves. */
  [Symbol.dispose](): void {
    for (const { idleTimer } of this.#tabs) clearTimeout(idleTimer);
  }
}
