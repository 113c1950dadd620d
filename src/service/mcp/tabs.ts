/** An agent's tabs by name: opened on first use, closed when idle, each with the scripts that ran on it. */
import { messageOf, UsageError } from "../../base/errors.ts";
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

interface Request {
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

  constructor(readonly workbench: Workbench, readonly limits: TabLimits) {}

  /** A crash, or the user closing a pane, is noticed here. */
  get #open(): [string, NamedTab][] {
    for (const tab of this.#tabs.values()) {
      if (!tab.closed && tab.session?.isClosed) this.#close(tab, messageOf(tab.session.tab.closed.reason), false);
    }
    return [...this.#tabs].filter(([, { closed }]) => !closed);
  }

  #add(name: string, surface: string | undefined): NamedTab {
    const names = this.#open.map(([name]) => quote(name));
    if (names.length >= this.limits.maxTabs) {
      throw new UsageError(`Cannot open the tab ${quote(name)}: the limit is ${plural(names.length, "tab")}`, {
        next: `Use one of ${names.join(", ")}, or close one with close_tab`,
      });
    }
    const earlier = this.#tabs.get(name);
    const opening = this.workbench.openTab({ surface, signal: this.#closing.signal });
    const tab: NamedTab = { opening, surface, scripts: [], startUrl: "about:blank", busy: 0 };
    opening.then((session) => {
      tab.session = session;
      tab.startUrl = session.tab.mainFrame.url;
    }, () => earlier ? this.#tabs.set(name, earlier) : this.#tabs.delete(name));
    this.#tabs.delete(name);
    this.#tabs.set(name, tab);
    const closed = [...this.#tabs].filter(([, { closed }]) => closed);
    for (const [name] of closed.slice(0, -KEPT_CLOSED)) this.#tabs.delete(name);
    return tab;
  }

  #take(name: string, surface: string | undefined): NamedTab {
    const open = new Map(this.#open).get(name);
    if (open && surface !== undefined && surface !== open.surface) {
      throw new UsageError(`Cannot attach the tab ${quote(name)} to that surface: it is open already`, {
        next: "Use another name, or close it first with close_tab",
      });
    }
    const { closed } = this.#tabs.get(name) ?? {};
    if (!closed || closed.isKnown) return open ?? this.#add(name, surface);
    closed.isKnown = true;
    throw new UsageError(
      `The script did not run: the tab ${quote(name)} is closed (${closed.why}), and its page and variables are gone`,
      {
        next: "save_spec can still save its scripts. The next run_script with this name opens a blank tab in its place",
      },
    );
  }

  /** How the script ended is in its record. @throws {TabspecError} If it could not start. */
  async run(
    name: string,
    { surface, ...request }: Request,
  ): Promise<ScriptResult & { script: RanScript; folder: string }> {
    const tab = this.#take(name, surface);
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
      if (this.workbench.settings.site && baseUrl) tab.servedAt = new URL(baseUrl).origin;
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
      : await attemptWithin(this.workbench.settings.actionTimeout, look, signal);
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
    const done: Promise<void> = tab.opening.then((session) => this.workbench.closeTab(session), () => {})
      .catch((error) => say(`Cannot close a tab: ${messageOf(error)}`))
      .finally(() => this.#closings.delete(done));
    this.#closings.add(done);
    tab.closed = { why, isKnown, done };
    return done;
  }

  #find(name: string): NamedTab {
    const tab = this.#tabs.get(name);
    if (tab) return tab;
    const names = [...this.#tabs.keys()].map(quote).join(", ");
    throw new UsageError(`There is no tab named ${quote(name)}`, {
      next: names ? `The tabs are ${names}` : "run_script opens one",
    });
  }

  /** Also of a tab that has been closed. @throws {UsageError} */
  historyOf(name: string): History {
    const tab = this.#find(name);
    if (!tab.closed && !tab.busy) notePause(tab);
    return tab;
  }

  /** @throws {UsageError} */
  async close(name: string): Promise<string> {
    const tab = this.#find(name);
    await this.#close(tab, "by close_tab", true);
    return `Closed the tab ${quote(name)}${tab.surface ? ". Its surface stays open" : ""}`;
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
    return lines.join("\n") || "There are no tabs. run_script opens one";
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closing.abort(new Error("the server is stopping"));
    for (const tab of this.#tabs.values()) this.#close(tab, "the server stopped", true);
    await Promise.all(this.#closings);
  }
}
