/** What the config and an embedding program can put between a script and its calls. */
import picomatch from "picomatch";
import { PermissionError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { realPath, type Workspace } from "../base/workspace.ts";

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

const STRICTNESS: Policy[] = ["allow", "ask", "deny"];
const matchers = new Map<string, (path: string) => boolean>();

/**
 * The policy for a file that is known by `names`, such as a link and its target. For each name the last matching
 * pattern counts, and among the names the strictest.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const rules = { "data/**": "deny", "data/public.json": "allow" } as const;
 * assert.deepEqual([policyFor(rules, "data/a.json"), policyFor(rules, "data/public.json")], ["deny", "allow"]);
 * ```
 */
export function policyFor(rules: Readonly<Record<string, Policy>>, ...names: string[]): Policy {
  const matches = (pattern: string, name: string) => {
    // Without regard to case, since a Mac's disk has none.
    if (!matchers.has(pattern)) matchers.set(pattern, picomatch(pattern, { dot: true, nocase: true }));
    return matchers.get(pattern)!(name);
  };
  const policies = names.map((name) => Object.entries(rules).findLast(([pattern]) => matches(pattern, name))?.[1]);
  return STRICTNESS.findLast((policy) => policies.includes(policy)) ?? "allow";
}

/** The policy for a path of the workspace and for whatever it links to. */
export function policyForFile(rules: Readonly<Record<string, Policy>>, workspace: Workspace, name: string): Policy {
  if (!Object.keys(rules).length) return "allow";
  return policyFor(rules, name, workspace.nameOf(realPath(workspace.absolute(name))));
}

/** An embedding program's handlers. They may be added and removed at any time. */
export class Gates implements GateOptions {
  beforeCall: GateOptions["beforeCall"];
  approve: GateOptions["approve"];
  readonly #handlers: { [Name in keyof LifecycleHandlers]: Set<LifecycleHandlers[Name]> } = {
    call: new Set(),
    result: new Set(),
    approval: new Set(),
  };

  constructor({ beforeCall, approve }: GateOptions = {}) {
    this.beforeCall = beforeCall;
    this.approve = approve;
  }

  /** @returns A function that removes the handler. */
  on<Name extends keyof LifecycleHandlers>(name: Name, handler: LifecycleHandlers[Name]): () => void {
    this.#handlers[name].add(handler);
    return () => this.#handlers[name].delete(handler);
  }

  /** The first kind of lifecycle handler that is registered, if any is. */
  get registered(): string | undefined {
    return Object.entries(this.#handlers).find(([, handlers]) => handlers.size)?.[0];
  }

  get isEmpty(): boolean {
    return !this.registered && !this.beforeCall && !this.approve;
  }

  /** @returns The arguments with which the call goes ahead. @throws {PermissionError} */
  async admit(call: GatedCall): Promise<unknown[]> {
    const blocked = (reason: string) => new PermissionError(`Cannot call ${call.name}: ${reason}`);
    let { args } = call;
    for (const handler of this.#handlers.call) {
      const answer = await handler({ name: call.name, args });
      if (answer && "block" in answer) throw blocked(answer.block);
      args = answer?.args ?? args;
    }
    if (await this.beforeCall?.({ name: call.name, args }) === false) throw blocked("the embedding program refused it");
    return args;
  }

  async review(call: GatedCall, result: unknown): Promise<unknown> {
    for (const handler of this.#handlers.result) ({ result } = await handler({ ...call, result }) ?? { result });
    return result;
  }

  /** @throws {PermissionError} Unless the file may be used. */
  async requireApproval(request: ApprovalRequest, policy: Policy): Promise<void> {
    const approved = policy === "allow" || (policy === "ask" && await this.approve?.(request) === true);
    const refuse = (reason: string, next?: string) =>
      new PermissionError(`Cannot ${request.use} ${quote(request.path)}: ${reason}`, { next });
    for (const handler of this.#handlers.approval) {
      const answer = await handler({ ...request, policy, approved });
      if (answer?.block !== undefined) throw refuse(answer.block);
    }
    if (approved) return;
    const asked = this.approve ? "approval was not given" : "it needs approval, and there is nobody to ask";
    const next = `To allow it, add ${JSON.stringify(request.path)}: "allow" at the end of "approvals" in tabspec.json`;
    throw refuse(policy === "deny" ? "the approval policy denies it" : asked, next);
  }
}
