/** An agent's tabs by name: opened on first use, closed when idle, each with the scripts that ran on it. */
import { EnvironmentError, messageOf, UsageError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import { plural, quote } from "../../base/text.ts";
import type { Json } from "../../base/value_codec.ts";
import { startTrace, type TracedCall } from "../../calls/core/call_trace.ts";
import type { RefUse } from "../../calls/core/ref_use.ts";
import type { SpecRecord, SpecStatus } from "../../evidence/record.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";
import { describeDuration, say } from "../../report/terminal.ts";
import type { ScriptResult } from "../../runner/session/result.ts";
import type { TabSession } from "../../runner/session/tab_session.ts";
import type { Workbench } from "../../runner/session/workbench.ts";
import { ariaSnapshot } from "../../tab/observation.ts";
import { pauseAfter } from "./save/pauses.ts";
import type { Ran } from "./save/select.ts";

/** This many closed tabs keep their scripts, so that they can still be saved. */
const KEPT_CLOSED = 32;
const LOST_VARIABLES = "A script had to be stopped by force, so the variables from before then are gone";

export interface RanScript extends Ran {
  status: SpecStatus;
  value: Json;
  /** Where it left the tab. */
  url: string;
}

export interface History {
  scripts: RanScript[];
  startUrl: string;
  /** Where the site was served for this tab alone. */
  servedAt?: string;
  /** Knows the passwords that were typed. There is one as soon as there is a script. */
  redactor?: Redactor;
}

interface NamedTab extends History {
  workbench: Workbench;
  opening: Promise<TabSession>;
  session?: TabSession;
  surface: string | undefined;
  /** Scripts that are running or waiting for their turn. */
  busy: number;
  /** A script lost them, and no reply has said so. */
  hasLostVariables?: boolean;
  idleTimer?: ReturnType<typeof setTimeout>;
  /** `isKnown` once the agent has been told. */
  closed?: { why: string; isKnown: boolean; done: Promise<void> };
}

export interface TabLimits {
  maxTabs: number;
  /** 0 for never. */
  idleMs: number;
}

export const DEFAULT_TAB_LIMITS: Readonly<TabLimits> = { maxTabs: 8, idleMs: 900_000 };

/** How advice names what the agent can do, as tools or as commands. */
export interface TabWords {
  run: string;
  close: string;
  save: string;
  /** How to get a new tab under the name of one that is gone. */
  reopen: string;
}

interface Request {
  /** Where the tab opens, unless it is open. */
  workbench: Workbench;
  code: string;
  params?: Record<string, unknown>;
  timeoutMs?: number;
  surface?: string;
  signal: AbortSignal;
}

function notePause({ scripts, session, redactor }: NamedTab): void {
  const last = scripts.at(-1);
  if (last) last.pause = pauseAfter(last, session!.tab, redactor!);
}

export class Tabs implements AsyncDisposable {
  readonly #tabs = new Map<string, NamedTab>();
  readonly #closing = new AbortController();
  readonly #closings = new Set<Promise<void>>();
  /** Why the tabs of an earlier process are gone, until the agent has been told. */
  readonly #lost = new Map<string, string>();

  /** @param onChange Hears that a tab has opened or closed. */
  constructor(readonly limits: TabLimits, readonly words: TabWords, readonly onChange: () => void = () => {}) {}

  /** A crash, or the user closing a pane, is noticed here. */
  get #open(): [string, NamedTab][] {
    for (const tab of this.#tabs.values()) {
      if (!tab.closed && tab.session?.isClosed) this.#close(tab, messageOf(tab.session.tab.closed.reason), false);
    }
    return [...this.#tabs].filter(([, { closed }]) => !closed);
  }

  /** The workbenches of the open tabs. */
  get inUse(): Workbench[] {
    return this.#open.map(([, { workbench }]) => workbench);
  }

  /** Whether there is anything to save. */
  get hasScripts(): boolean {
    return this.#tabs.values().some(({ scripts }) => scripts.length > 0);
  }

  /** The tabs that the agent takes to be open, with the reason for each that is not. */
  get untold(): [name: string, why: string | undefined][] {
    const own = [...this.#tabs].filter(([, { session, closed }]) => session && !closed?.isKnown);
    return [...this.#lost, ...own.map(([name, { closed }]): [string, string | undefined] => [name, closed?.why])];
  }

  /** The workbench of the tab, if it is open. */
  openOn(name: string): Workbench | undefined {
    return new Map(this.#open).get(name)?.workbench;
  }

  /** For a tab that went with an earlier process. */
  addLost(name: string, why: string): void {
    this.#lost.set(name, why);
    for (const name of [...this.#lost.keys()].slice(0, -KEPT_CLOSED)) this.#lost.delete(name);
  }

  /** Says, once, that a tab has closed by itself. @throws {EnvironmentError} */
  refuseIfLost(name: string): void {
    if (this.openOn(name)) return;
    const { closed } = this.#tabs.get(name) ?? {};
    const why = closed && !closed.isKnown ? closed.why : this.#lost.get(name);
    if (why === undefined) return;
    if (closed) closed.isKnown = true;
    this.#lost.delete(name);
    throw new EnvironmentError(
      `The script did not run: the tab ${quote(name)} is closed (${why}), and its page and variables are gone`,
      { next: `${closed ? `${this.words.save} can still save its scripts. ` : ""}${this.words.reopen}` },
    );
  }

  #add(name: string, workbench: Workbench, surface: string | undefined): NamedTab {
    const names = this.#open.map(([name]) => quote(name));
    if (names.length >= this.limits.maxTabs) {
      throw new UsageError(`Cannot open the tab ${quote(name)}: the limit is ${plural(names.length, "tab")}`, {
        next: `Use one of ${names.join(", ")}, or close one with ${this.words.close}`,
      });
    }
    const earlier = this.#tabs.get(name);
    const opening = workbench.openTab({ surface, signal: this.#closing.signal });
    const tab: NamedTab = { workbench, opening, surface, scripts: [], startUrl: "about:blank", busy: 0 };
    opening.then((session) => {
      tab.session = session;
      tab.startUrl = session.tab.mainFrame.url;
      this.onChange();
    }, () => {
      if (earlier) this.#tabs.set(name, earlier);
      else this.#tabs.delete(name);
      this.onChange();
    });
    this.#tabs.delete(name);
    this.#tabs.set(name, tab);
    const closed = [...this.#tabs].filter(([, { closed }]) => closed);
    for (const [name] of closed.slice(0, -KEPT_CLOSED)) this.#tabs.delete(name);
    return tab;
  }

  #take(name: string, workbench: Workbench, surface: string | undefined): NamedTab {
    const open = new Map(this.#open).get(name);
    if (open && surface !== undefined && surface !== open.surface) {
      throw new UsageError(`Cannot attach the tab ${quote(name)} to that surface: it is open already`, {
        next: `Use another name, or close it first with ${this.words.close}`,
      });
    }
    this.refuseIfLost(name);
    return open ?? this.#add(name, workbench, surface);
  }

  /** How the script ended is in its record. @throws {TabspecError} If it could not start. */
  async run(
    name: string,
    { workbench, surface, ...request }: Request,
  ): Promise<ScriptResult & { script: RanScript; folder: string }> {
    const tab = this.#take(name, workbench, surface);
    clearTimeout(tab.idleTimer);
    tab.busy++;
    try {
      using waiting = new Progress(request.signal);
      const session = await waiting.race(tab.opening);
      const refs: RefUse[] = [];
      let calls: TracedCall[] = [];
      const result = await session.run({
        ...request,
        onRefUse: (use) => refs.push(use),
        onStart(recorder) {
          tab.redactor = recorder.redactor;
          calls = startTrace(recorder);
          notePause(tab);
        },
      });
      const { status, value, error, baseUrl } = result.record;
      if (tab.workbench.settings.site && baseUrl) tab.servedAt = new URL(baseUrl).origin;
      const script: RanScript = {
        number: tab.scripts.length + 1,
        code: request.code,
        params: request.params ?? {},
        refs,
        status,
        value,
        url: this.#urlOf(tab),
        calls,
        error,
      };
      tab.scripts.push(script);
      const record = await this.#completed(tab, result, request.signal);
      return { ...result, record, script, folder: session.folder.path };
    } finally {
      const { idleMs } = this.limits;
      if (!--tab.busy && idleMs && !tab.closed) {
        tab.idleTimer = setTimeout(() => this.#close(tab, `idle for ${describeDuration(idleMs)}`, false), idleMs);
      }
    }
  }

  /** Adds what the agent needs to know and the record does not say. */
  async #completed(tab: NamedTab, { record, lostVariables }: ScriptResult, signal: AbortSignal): Promise<SpecRecord> {
    const notes = [...record.notes];
    if (tab.hasLostVariables || (lostVariables && !record.error)) notes.push(LOST_VARIABLES);
    // A cancelled call gets no reply.
    tab.hasLostVariables = signal.aborted && (lostVariables || tab.hasLostVariables);
    const { error } = record;
    if (!error || error.ariaSnapshot !== undefined) return { ...record, notes };

    // The record's own look at the page gives up soon, and the page may only have been slow.
    const page = tab.session!.tab;
    const look = (progress: Progress) => ariaSnapshot(page, progress, page.mainFrame.id, {});
    const seen = page.closed.aborted
      ? undefined
      : await attemptWithin(tab.workbench.settings.actionTimeout, look, signal);
    return { ...record, notes, error: { ...error, ariaSnapshot: seen && tab.redactor!.prose(seen) } };
  }

  #urlOf({ session, redactor }: NamedTab): string {
    const url = session?.tab.driver.frames()[0]?.url ?? "about:blank";
    return redactor?.text(url) ?? url;
  }

  #close(tab: NamedTab, why: string, isKnown: boolean): Promise<void> {
    clearTimeout(tab.idleTimer);
    if (tab.closed) {
      tab.closed.isKnown ||= isKnown;
      return tab.closed.done;
    }
    const done: Promise<void> = tab.opening.then((session) => tab.workbench.closeTab(session), () => {})
      .catch((error) => say(`Cannot close a tab: ${messageOf(error)}`))
      .finally(() => {
        this.#closings.delete(done);
        this.onChange();
      });
    this.#closings.add(done);
    tab.closed = { why, isKnown, done };
    return done;
  }

  #find(name: string): NamedTab {
    const tab = this.#tabs.get(name);
    if (tab) return tab;
    if (this.#lost.has(name)) {
      throw new EnvironmentError(`The tab ${quote(name)} is gone, with its scripts: ${this.#lost.get(name)}`, {
        next: this.words.reopen,
      });
    }
    const names = [...this.#tabs.keys()].map(quote).join(", ");
    throw new UsageError(`There is no tab named ${quote(name)}`, {
      next: names ? `The tabs are ${names}` : `${this.words.run} opens one`,
    });
  }

  /** Also of a tab that has been closed. @throws {UsageError} */
  historyOf(name: string): { history: History; workbench: Workbench } {
    const tab = this.#find(name);
    if (!tab.closed && !tab.busy) notePause(tab);
    return { history: tab, workbench: tab.workbench };
  }

  /** @throws {UsageError} */
  async close(name: string): Promise<string> {
    if (this.#lost.delete(name)) return `The tab ${quote(name)} was closed already`;
    const tab = this.#find(name);
    await this.#close(tab, `by ${this.words.close}`, true);
    return `Closed the tab ${quote(name)}${tab.surface ? ". Its surface stays open" : ""}`;
  }

  /** Closes all tabs, and forgets their scripts. @returns How many were open. */
  async clear(): Promise<number> {
    const open = this.#open;
    this.#tabs.clear();
    this.#lost.clear();
    await Promise.all(open.map(([, tab]) => this.#close(tab, `by ${this.words.close}`, true)));
    return open.length;
  }

  describe(): string {
    const open = new Map(this.#open);
    const lines = [...this.#tabs].map(([name, tab]) => {
      const passed = tab.scripts.filter(({ status }) => status === "passed").map(({ number }) => number);
      return [
        `${quote(name)}: ${open.has(name) ? this.#urlOf(tab) : `closed (${tab.closed?.why})`}`,
        tab.surface && `attached to surface ${tab.surface}`,
        tab.busy && "running a script",
        `${plural(tab.scripts.length, "script")}${passed.length ? ` (passed: ${passed.join(", ")})` : ""}`,
      ].filter(Boolean).join("; ");
    });
    const lost = [...this.#lost].map(([name, why]) => `${quote(name)}: closed (${why})`);
    return [...lost, ...lines].join("\n") || `There are no tabs. ${this.words.run} opens one`;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort(new Error("the server is stopping"));
    for (const tab of this.#tabs.values()) this.#close(tab, "the server stopped", true);
    await Promise.all(this.#closings);
  }
}
