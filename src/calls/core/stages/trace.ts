/** Notes each call for whoever may keep the script as a spec. */
import { rootOf } from "../../../protocol/objects.ts";
import { changesSomething } from "../../../protocol/traits.ts";
import { type TracedCall, traceOf } from "../call_trace.ts";
import type { Recorded, Stage } from "./stage.ts";

function isPlain(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return /^(string|number|boolean|object)$/.test(typeof value);
  return (Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype) &&
    Object.values(value).every(isPlain);
}

function callOf(member: string, args: unknown[]): string | undefined {
  const given = args.slice(0, args.findLastIndex((arg) => arg !== undefined) + 1);
  try {
    const written = given.map((arg) => JSON.stringify(arg));
    return given.every(isPlain) ? `${member}(${written.join(", ")})` : undefined;
  } catch {
    // It has a cycle.
    return undefined;
  }
}

function codeOf({ receiver, remotes, given }: Recorded, member: string): string | undefined {
  const root = rootOf(receiver);
  const label = root.kind === "tab" || root.kind === "page" || root.kind === "handle" ? remotes.describe(root) : "";
  // The spec's own tab has no label.
  const start = label === undefined ? root.kind : /^ref\("[^"]+"\)$/.test(label) ? `tab.${label}` : undefined;
  const chain = receiver.kind === "locator" ? receiver.chain.map(({ member, args }) => callOf(member, args)) : [];
  const parts = [start, ...chain, callOf(member, given)];
  return parts.includes(undefined) ? undefined : parts.join(".");
}

export const trace: Stage<Recorded, { traced?: TracedCall }> = async (call, next) => {
  const { recorder, name, receiver, member: { effect, about }, position, progress, trail } = call;
  const calls = traceOf(recorder);
  if (!calls) return await next({});
  const member = name.startsWith(`${receiver.kind}.`) ? name.slice(receiver.kind.length + 1) : name;
  const origin = call.origin?.();
  const traced: TracedCall = { member, effect, about, position, origin, outcome: "failed" };
  if (effect === "acts") traced.requestBefore = call.browser.lastUsed?.traffic.all.at(-1);
  calls.push(traced);
  try {
    const result = await next({ traced });
    traced.outcome = "done";
    return result;
  } finally {
    if (traced.outcome === "failed" && progress.isInputSent) traced.outcome = "inputSent";
    if (traced.outcome !== "failed" && changesSomething(traced)) traced.code = codeOf(call, member);
    if (effect === "acts") traced.urlAfter = trail.tab?.driver.frames()[0]?.url;
    const last = trail.target?.steps.at(-1);
    if (last?.by === "selector") traced.found = { selector: last.selector, matches: progress.matches };
  }
};
