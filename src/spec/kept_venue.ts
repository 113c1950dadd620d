/** A tab and a process that serve script after script, keeping the page and the scripts' variables. */
import { TabspecError } from "../base/errors.ts";
import { attemptWithin } from "../base/progress.ts";
import type { SpecScope } from "../calls/core/scope.ts";
import { MeanwhileWatcher } from "../evidence/meanwhile/watcher.ts";
import type { Recorder } from "../evidence/recorder.ts";
import type { SandboxProcess } from "../sandbox/process.ts";
import type { Tab } from "../tab/tab.ts";
import type { ScriptOutcome } from "./execution.ts";
import { addEvidence, takeEvidence } from "./last_evidence.ts";
import type { Venue } from "./life.ts";
import { liveRecorder, watchFor } from "./live_recorder.ts";
import { type BrowserRequest, type OpenBrowser, openBrowser } from "./open_browser.ts";
import { awaitRecovery, unstick } from "./recovery.ts";
import { ScriptLink } from "./script_link.ts";
import { startSandbox } from "./start_sandbox.ts";
import { describeTab } from "./surroundings.ts";

export const LOST_VARIABLES =
  "Its process had to be stopped, so the variables of earlier scripts are gone. The page is as it was";
const REPLACED_PAGE = "The page was not responding, so cmux reloaded it, and its state is gone";
const STUCK_PAGE = "The page is not responding. The next script first waits for it to answer or be reloaded";
const LAST_BODIES_MS = 100;
const MAX_UNTOLD_NOTES = 5;

interface KeptOptions extends Omit<BrowserRequest, "fail" | "onOpen" | "onPageReplaced" | "meanwhile"> {
  /** Aborted once the tab is about to be closed. */
  closing: AbortSignal;
}

export class KeptVenue implements AsyncDisposable {
  /** The last script's process was stopped by force, and took all variables with it. */
  hasLostVariables = false;
  readonly #owned = new AsyncDisposableStack();
  readonly #meanwhile = new MeanwhileWatcher();
  /** What the driver had to say between two scripts, such as that it blocked a popup. */
  readonly #untoldNotes = new Set<string>();
  #opened!: OpenBrowser;
  #recorder: Recorder;
  #fault = new AbortController();
  #sandbox: SandboxProcess | undefined;
  #link: ScriptLink | undefined;
  #isStuck = false;
  /** The browser has reloaded the page, and no record says so yet. */
  #wasReplaced = false;

  /** Its recorder gets what is read to open the tab. */
  constructor(readonly options: KeptOptions) {
    this.#recorder = options.recorder;
  }

  get tab(): Tab {
    return this.#opened.browser.firstTab;
  }

  /** @throws {EnvironmentError} @throws {UsageError} */
  async open(): Promise<void> {
    this.#opened = await openBrowser({
      ...this.options,
      recorder: liveRecorder(() => this.#recorder),
      meanwhile: this.#meanwhile,
      fail: (error) => this.#fault.abort(error),
      // A script that went on would be working with a page that has lost its state.
      onPageReplaced: () => {
        this.#wasReplaced = true;
        this.#fault.abort(new TabspecError(REPLACED_PAGE, { next: "Look for a loop without an end in the page" }));
      },
    }, this.#owned);
    this.tab.driver.events.on("note", (text) => {
      if (this.#meanwhile.isBetweenScripts && this.#untoldNotes.size < MAX_UNTOLD_NOTES) this.#untoldNotes.add(text);
    });
    // cmux tells only the request that found the page hung, and we may have given up on that one.
    this.tab.driver.events.on("navigated", ({ frameId, sameDocument }) => {
      if (this.#isStuck && !sameDocument && frameId === this.tab.mainFrame.id) this.#wasReplaced = true;
    });
  }

  /** Waits for a page that the last script left stuck. */
  async recover(signal: AbortSignal): Promise<void> {
    if (this.#isStuck) this.#isStuck = !await awaitRecovery(this.tab, signal);
  }

  /** The venue for the next script, whose recorder has all that happens until it leaves. */
  turnFor(recorder: Recorder, signal: AbortSignal): Venue {
    const watching = new DisposableStack();
    this.#recorder = recorder;
    this.#fault = new AbortController();
    return {
      fault: this.#fault.signal,
      prepare: () => {
        const { browser, network } = this.#opened;
        describeTab(this.options.settings, network, this.tab.driver);
        for (const source of [...browser.openTabs.map(({ driver }) => driver), network.scriptSource]) {
          watchFor(recorder, source, watching);
        }
        this.#meanwhile.isBetweenScripts = false;
        for (const text of this.#untoldNotes) recorder.note(text);
        this.#untoldNotes.clear();
        this.#sandbox ??= startSandbox(this.options.settings);
      },
      enter: (scopeIn) => this.#enter(scopeIn(this.#opened)),
      leave: (outcome) => this.#leave(outcome, signal).finally(() => watching.dispose()),
    };
  }

  #enter(scope: SpecScope): ScriptLink {
    if (this.#link) {
      this.#link.bridge.spec = scope;
      return this.#link;
    }
    const link = this.#link = new ScriptLink(this.#sandbox!, scope);
    link.serveBetweenScripts();
    return link;
  }

  async #leave({ status, error, evidence }: ScriptOutcome, signal: AbortSignal): Promise<void> {
    const { tab } = this;
    const tracer = this.#link?.bridge.spec.tracer;
    if (this.#link) Object.assign(this.#link.bridge.spec, { tools: undefined, tracer: undefined });
    this.hasLostVariables = !!this.#sandbox?.death;
    if (this.hasLostVariables) await this.#endProcess();
    if (this.hasLostVariables && error) error.message += `\n${LOST_VARIABLES}`;
    const isOpen = !tab.closed.aborted && !this.options.closing.aborted;
    // Before a page that hangs is told to stop loading.
    const { now, atLastLook } = isOpen ? tab.loading.take() : {};
    const loading = now ?? (atLastLook && !error ? { ...atLastLook, isOver: true as const } : undefined);
    this.#isStuck = status !== "passed" && isOpen && !await unstick(tab);
    if (this.#isStuck && error) error.message += `\n${STUCK_PAGE}`;
    if (this.#wasReplaced) this.#recorder.note(REPLACED_PAGE);
    this.#wasReplaced = false;
    if (error) await addEvidence(await (evidence ?? takeEvidence(tab, signal, tracer)), error, this.#recorder);
    await tracer?.finish(tab, !!error);
    // A request that is still under way stays so: the next script may want it.
    await attemptWithin(LAST_BODIES_MS, () => this.#recorder.bodiesArrived());
    this.#meanwhile.isBetweenScripts = true;
    // A script that was called off gets no reply, so the next one tells.
    if (signal.aborted) return void (this.#recorder.record.meanwhile = { events: [] });
    const told = this.#meanwhile.take(tab.driver, this.#recorder.redactor);
    this.#recorder.record.meanwhile = { ...told, ...loading && { loading } };
  }

  /** Listeners and routes that were functions go with the process. */
  async #endProcess(): Promise<void> {
    const [link, sandbox] = [this.#link, this.#sandbox];
    this.#link = this.#sandbox = undefined;
    if (link) {
      const { tabs, contexts } = this.#opened.browser;
      link.abortCalls(new TabspecError("the script was stopped"));
      link.cut();
      for (const { driver } of tabs) driver.handleDialogs(undefined);
      for (const { routes } of contexts) routes.remove(({ handler }) => !!handler);
    }
    await sandbox?.[Symbol.asyncDispose]();
  }

  /** Closes the tab, unless it was attached to. */
  async [Symbol.asyncDispose](): Promise<void> {
    await this.#endProcess();
    await this.#owned.disposeAsync();
  }
}
