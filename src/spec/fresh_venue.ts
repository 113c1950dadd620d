/** A browser context and a process that serve one spec, and end with it. A module's test brings its process along. */
import { explain, type TabspecError } from "../base/errors.ts";
import type { SpecScope } from "../calls/core/scope.ts";
import type { SandboxProcess } from "../sandbox/process.ts";
import type { Coverage } from "../tab/driver.ts";
import type { ScriptOutcome } from "./execution.ts";
import { addEvidence, drain, settle } from "./last_evidence.ts";
import type { Venue } from "./life.ts";
import { type BrowserRequest, type OpenBrowser, openBrowser } from "./open_browser.ts";
import { ScriptLink, startSandbox } from "./script_link.ts";
import { describeTab } from "./surroundings.ts";

export interface FreshOptions extends Omit<BrowserRequest, "fail" | "onOpen"> {
  sandbox: SandboxProcess | undefined;
  /** Whether to open while the spec's code loads. */
  opensEarly: boolean;
}

export class FreshVenue implements Venue, AsyncDisposable {
  readonly #owned = new AsyncDisposableStack();
  readonly #fault = new AbortController();
  readonly fault: AbortSignal = this.#fault.signal;
  /** Under `--affected`, once a spec has passed. */
  coverage: Coverage | undefined;
  #opening: Promise<OpenBrowser & { sandbox: SandboxProcess }> | undefined;
  #link: ScriptLink | undefined;

  constructor(readonly options: FreshOptions) {}

  /** The script's process boots while the tab opens. */
  async #open(): Promise<OpenBrowser & { sandbox: SandboxProcess }> {
    const { settings, recorder } = this.options;
    const onOpen = ({ browser: { firstTab: { driver } }, network }: OpenBrowser) => {
      describeTab(settings, network, driver);
      for (const source of [driver, network.scriptSource]) recorder.watch(source);
    };
    const sandbox = this.options.sandbox ?? this.#owned.use(startSandbox(settings));
    const request = { ...this.options, onOpen, fail: (error: Error) => this.#fault.abort(error) };
    return { ...await openBrowser(request, this.#owned), sandbox };
  }

  prepare(): unknown {
    return this.#opening = this.options.opensEarly ? this.#open() : undefined;
  }

  async enter(scopeIn: (opened: OpenBrowser) => SpecScope): Promise<ScriptLink> {
    const { sandbox, ...opened } = await (this.#opening ?? this.#open());
    return this.#link = new ScriptLink(sandbox, scopeIn(opened));
  }

  async leave(outcome: ScriptOutcome): Promise<void> {
    if (!this.#link) return;
    const { status, error } = outcome;
    const { browser, recorder, network } = this.#link.bridge.spec;
    const { signal } = this.options;
    await Promise.all([
      error && addEvidence(browser.lastUsed ?? browser.firstTab, error, recorder, signal),
      // One that passed has settled already, while its routes could still answer.
      Promise.resolve(status === "passed" || settle(browser, signal)).then(() => drain(browser, recorder)),
    ]);
    await network.archives.save().catch((thrown: TabspecError) => {
      if (status !== "passed") return recorder.note(thrown.message);
      Object.assign(outcome, { status: "failed", error: { name: "Error", message: explain(thrown) } });
    });
    // One script may have run in several contexts, which each know only their own part.
    if (status === "passed" && browser.contexts.length === 1) {
      this.coverage = await browser.contexts[0]!.driver.takeCoverage?.();
    }
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#owned.disposeAsync();
  }
}
