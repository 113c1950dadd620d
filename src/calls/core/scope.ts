/** What a call has to work with, by what it is made on. */
import type { Progress } from "../../base/progress.ts";
import type { Workspace } from "../../base/workspace.ts";
import type { Browser } from "../../browser/browser.ts";
import type { Context } from "../../browser/context.ts";
import type { Gates, Policy } from "../../evidence/gates.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import type { SpecNetwork } from "../../network/spec_network.ts";
import type { OnMissingBaseline } from "../../protocol/expect.ts";
import type { Receiver } from "../../protocol/objects.ts";
import type { Download, Exchange, ProxySettings } from "../../tab/driver.ts";
import type { Handle } from "../../tab/frame.ts";
import type { Tab } from "../../tab/tab.ts";
import type { Place, Places } from "./places.ts";
import type { RefUse } from "./ref_use.ts";
import type { HeldRoute, Remotes } from "./remotes.ts";
import type { Tools } from "./tools.ts";
import type { Tracer } from "./tracer.ts";

/** What the calls of one spec are given. */
export interface SpecScope {
  workspace: Workspace;
  recorder: Recorder;
  browser: Browser;
  network: SpecNetwork;
  /** Opens one more, without a page. */
  openContext(progress: Progress, proxy?: ProxySettings): Promise<Context>;
  gates: Gates;
  approvals: Readonly<Record<string, Policy>>;
  earlyReads: EarlyReads;
  tools?: Tools;
  /** Absent on a tab that stays open, whose user wants the page as it is now. */
  tracer?: Tracer;
  /** While it is set, each use of a ref costs a round trip more. */
  onRefUse?(use: RefUse): void;
  screenshotDir: string | undefined;
  /** Where `toHaveScreenshot` keeps its baselines, and how it treats them. */
  baselines: {
    folder: string | undefined;
    /** One that differs is replaced. */
    update: boolean;
    onMissing: OnMissingBaseline;
    /** They are a team's, under Playwright's own rules: a name is the whole path, and an element is enclosed. */
    areTeams: boolean;
    tolerance: { threshold?: number; maxDiffPixels?: number; maxDiffPixelRatio?: number };
  };
  actionTimeoutMs: number;
  /** A pause after each action, for a person who watches. */
  slowMoMs?: number;
  /** Suites follow a click with a wait for the load that it leads to, which must not have come by then. */
  endsAtCommit?: boolean;
  /** The run accepts any certificate, whatever a context's options say. */
  ignoresCertificates?: boolean;
}

/** What a call leaves for the bridge while it runs. */
export interface CallNotes {
  /** The step to which the calls inside this one belong. */
  step?: number;
  /** Has the last word on the message of its failure, even if that was for lack of time. */
  reword?(message: string): string;
  /** For programs that read an assertion's failure. */
  matcherResult?(): Promise<Record<string, unknown>>;
}

/** What every call has. */
export interface CallScope extends SpecScope {
  remotes: Remotes;
  places: Places;
  /** As steps and gates know it: `tab.click`. */
  name: string;
  receiver: Receiver;
  progress: Progress;
  /** The step that this call is, or is part of. */
  step: number | undefined;
  /** Resolves when the script awaits the call. */
  awaited: Promise<void>;
  /** How messages name the target. */
  label: string;
  notes: CallNotes;
}

export interface OnContext extends CallScope {
  context: Context;
}

/** For the calls that a tab and a context both have. */
export interface OnTabOrContext extends OnContext {
  tab?: Tab;
}

/** On a tab, a frame, a locator or a handle. */
export interface OnTab extends OnContext, Place {}

export interface OnHandle extends OnTab {
  handle: Handle;
}

export interface OnResponse extends CallScope {
  exchange: Exchange;
}

export interface OnDownload extends CallScope {
  download: Download;
}

export interface OnRoute extends OnContext {
  route: HeldRoute;
}

export interface Scopes {
  global: CallScope;
  browser: CallScope;
  context: OnContext;
  request: OnContext;
  tab: OnTab;
  page: OnTab;
  frame: OnTab;
  locator: OnTab;
  handle: OnHandle;
  value: OnTab;
  worker: OnTab;
  response: OnResponse;
  download: OnDownload;
  route: OnRoute;
}
