/** What an embedding program can put between a script and its calls, and the host of early reads. */

export type Policy = "allow" | "ask" | "deny";

/** A call of the script API, such as `read.json` or `tab.click`. */
export interface GatedCall {
  name: string;
  args: unknown[];
}

export interface ApprovalRequest {
  /** Relative to the workspace. */
  path: string;
  use: "read" | "upload";
}

type Answer<T> = T | void | Promise<T | void>;

export interface LifecycleHandlers {
  /** May block the call, with a reason, or change its arguments. */
  call(call: GatedCall): Answer<{ block: string } | { args: unknown[] }>;
  /** May replace the result. */
  result(call: GatedCall & { result: unknown }): Answer<{ result: unknown }>;
  /** Hears of each decision about a file, and may turn a yes into a no. */
  approval(decision: ApprovalRequest & { policy: Policy; approved: boolean }): Answer<{ block: string }>;
}

export interface GateOptions {
  /** Has the last word on each call, after the handlers. Only `false`, or a throw, stops it. */
  beforeCall?: (call: GatedCall) => Answer<boolean>;
  /** Decides where the policy is `ask`. Without it, that means no. */
  approve?: (request: ApprovalRequest) => boolean | Promise<boolean>;
}

export interface Gates {
  beforeCall: GateOptions["beforeCall"];
  approve: GateOptions["approve"];
  /** @returns A function that removes the handler. */
  on<Name extends keyof LifecycleHandlers>(name: Name, handler: LifecycleHandlers[Name]): () => void;
}

/** What a piece of early work would do. Only a `read` of one absolute path can be allowed. */
export interface Effect {
  kind: "read" | "write" | "navigate" | "fetch";
  resources: string[];
}

/** A call that a script is expected to make. */
export interface Candidate {
  id: string;
  call: GatedCall;
  effect: Effect;
}

export type Refusal = { ok: false; reason: string };

/** What a call really used, or is about to. */
export interface Consumed {
  path: string;
  digest: string;
}

export interface Evidence extends Consumed {
  size: number;
  bytes: Uint8Array;
}

/** Read at every use, so that a change takes effect at once. */
export interface SpeculationSettings {
  enabled?: boolean;
  maxInFlight?: number;
  approvals?: Readonly<Record<string, Policy>>;
}

export interface SpeculationHostOptions {
  workspace: string;
  settings?: SpeculationSettings;
  gates?: Gates;
}

type Captured = Promise<{ ok: true; evidence: Evidence } | Refusal>;

export interface SpeculationHost extends Disposable {
  readonly settings: SpeculationSettings;
  readonly gates: Gates;
  /** Whether another capture may start now. */
  readonly hasRoom: boolean;
  /** The candidate for a call of `read`. */
  candidateFor(call: GatedCall): Candidate;
  /** Looks at names and metadata only. While `deferred`, the content must wait for `admit`. */
  authorize(candidate: Candidate): Promise<{ ok: true; target: string; deferred: boolean } | Refusal>;
  /** For early work other than a read, such as opening the tab. */
  authorizeLaunch(work?: { path?: string }): { ok: true } | Refusal;
  /** Says that `beforeCall` has let the call through. */
  admit(candidate: Candidate): void;
  /** Reads the file, once. Asked again, it gives the first evidence. */
  captureEvidence(candidate: Candidate): Captured;
  /** Whether the evidence is what was consumed, and still what the call would get. */
  validate(candidate: Candidate, consumed: Consumed): Captured;
  /** Validates, and gives the evidence for use. Whatever the answer, it is gone afterwards. */
  commit(candidate: Candidate, consumed: Consumed): Captured;
  discard(candidate: Candidate): void;
  close(): void;
}

export {};
