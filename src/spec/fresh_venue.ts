/** A browser context and a process that serve one spec, and end with it. A module's test brings its process along. */
import { explain, type TabspecError } from "../base/errors.ts";
import type { SpecScope } from "../calls/core/scope.ts";
import { MeanwhileWatcher } from "../evidence/meanwhile/watcher.ts";
import type { SpecErrorRecord, SpecRecord } from "../evidence/record.ts";
import { EarlierResources } from "../evidence/states/earlier_resources.ts";
import type { ScriptProcess } from "../sandbox/process.ts";
import type { Coverage } from "../tab/driver.ts";
import type { ScriptOutcome } from "./execution.ts";
import { addEvidence, drain, settle, takeEvidence } from "./last_evidence.ts";
import type { Venue } from "./life.ts";
import { type BrowserRequest, type OpenBrowser, openBrowser } from "./open_browser.ts";
import { ScriptLink } from "./script_link.ts";
import { startSandbox } from "./start_sandbox.ts";
import { describeTab } from "./surroundings.ts";

/** What a test has left open for the next in its process, such as a page that `beforeAll` opened. */
export interface Carried {
  link: ScriptLink;
  owned: AsyncDisposableStack;
  resources: EarlierResources;
}

export interface FreshOptions extends Omit<BrowserRequest, "fail" | "onOpen" | "browser" | "meanwhile"> {
  carried?: Carried;
  sandbox: ScriptProcess | undefined;
  /** Whether to open while the spec's code loads. */
  opensEarly: boolean;
}

export class FreshVenue implements Venue, AsyncDisposable {
  /** Set once its test has left, if that goes on with what it opened. */
  carried: Carried | undefined;
  readonly #owned: AsyncDisposableStack;
  readonly #meanwhile = new MeanwhileWatcher();
  readonly #fault = new AbortController();
  readonly fault: AbortSignal = this.#fault.signal;
  /** Under `--affected`, once a spec has passed. */
  coverage: Coverage | undefined;
  #opening: Promise<OpenBrowser & { sandbox: ScriptProcess }> | undefined;
  #link: ScriptLink | undefined;
  #ownContext: AsyncDisposable | undefined;
  #keepsTab = false;

  constructor(readonly options: FreshOptions) {
    this.#owned = options.carried?.owned ?? new AsyncDisposableStack();
  }

  /** The script's process boots while the tab opens. */
  async #open(): Promise<OpenBrowser & { sandbox: ScriptProcess }> {
    const { settings, recorder } = this.options;
    const onOpen = ({ browser: { firstTab: { driver } }, network }: OpenBrowser) => {
      describeTab(settings, network, driver);
      for (const source of [driver, network.scriptSource]) recorder.watch(source);
    };
    const sandbox = this.options.sandbox ?? this.#owned.use(startSandbox(settings));
    const request = {
      ...this.options,
      browser: this.options.carried?.link.bridge.spec.browser,
      meanwhile: this.#meanwhile,
      onOpen,
      fail: (error: Error) => this.#fault.abort(error),
    };
    return { ...await openBrowser(request, this.#owned), sandbox };
  }

  prepare(): unknown {
    return this.#opening = this.options.opensEarly ? this.#open() : undefined;
  }

  async enter(scopeIn: (opened: OpenBrowser) => SpecScope): Promise<ScriptLink> {
    const { sandbox, ...opened } = await (this.#opening ?? this.#open());
    const link = this.options.carried?.link;
    if (link) link.bridge.spec = scopeIn(opened);
    return this.#link = link ?? new ScriptLink(sandbox, scopeIn(opened));
  }

  async leave(outcome: ScriptOutcome): Promise<void> {
    if (!this.#link) return;
    const { status, error, keepsOpen } = outcome;
    const { browser, recorder, network, tracer } = this.#link.bridge.spec;
    const { signal } = this.options;
    const ending = keepsOpen ? browser.own : browser;
    const tab = browser.lastUsed ?? browser.firstTab;
    const loading = tab.closed.aborted ? undefined : tab.loading.take().now;
    const noteFailure = async (error: SpecErrorRecord) =>
      addEvidence(await (outcome.evidence ?? takeEvidence(tab, signal, tracer)), error, recorder);
    await Promise.all([
      Promise.resolve(error && noteFailure(error)).then(() => tracer?.finish(tab, !!error)),
      // One that passed has settled already, while its routes could still answer.
      Promise.resolve(status === "passed" || settle(browser, signal)).then(() => drain(ending, recorder)),
    ]);
    const told = this.#meanwhile.take((tab.opener ?? tab).driver, recorder.redactor);
    recorder.record.meanwhile = { ...told, ...loading && { loading } };
    await network.archives.save().catch((thrown: TabspecError) => {
      if (status !== "passed") return recorder.note(thrown.message);
      Object.assign(outcome, { status: "failed", error: { name: "Error", message: explain(thrown) } });
    });
    // One script may have run in several contexts, which each know only their own part.
    if (status === "passed" && browser.contexts.length === 1) {
      this.coverage = await browser.own.driver.takeCoverage?.();
    }
    this.#keepsTab = /^(passed|skipped)$/.test(outcome.status) && !browser.own.isClosed && !browser.own.pending;
    if (!keepsOpen) return;
    recorder.record.unrepeatable ??= "later tests go on with what it opened";
    if (!this.options.carried) this.#link.serveBetweenScripts();
    const resources = this.options.carried?.resources ?? new EarlierResources();
    this.carried = { link: this.#link, owned: this.#owned.move(), resources };
    this.#ownContext = browser.own;
    browser.lastUsed = undefined;
  }

  complete(record: SpecRecord): void {
    (this.carried ?? this.options.carried)?.resources.handOn(record);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (this.#keepsTab) this.options.seat?.keep();
    await (this.#ownContext ?? this.#owned)[Symbol.asyncDispose]();
  }
}
