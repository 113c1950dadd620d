import { ScriptFunction } from "../../../tab/page_function.ts";
import { parseArguments } from "../arguments.ts";
import type { Member } from "../dialect.ts";
import { selector } from "../parameters.ts";
import { ScriptObject } from "../receivers.ts";
import type { Recorded, Stage } from "./stage.ts";

export interface Checked {
  args: Record<string, unknown>;
  /** The options that may hold a time limit. */
  timeOptions: unknown;
  label: string;
}

function isTime(value: unknown): boolean {
  const [first, ...others] = typeof value === "object" && value && !Array.isArray(value) ? Object.entries(value) : [];
  return !!first && !others.length && /^timeout(Ms)?$/.test(first[0]) && first[1] >= 0;
}

/** The arguments in the order of the parameters, parted into the selector, the call's own and a last `{ timeout }`. */
export function arrange(member: Member, given: unknown[]): { chosen: unknown; own: unknown[]; time: unknown } {
  const own = [...member.rearrange?.(given) ?? given];
  const time = member.hasTrailingTime && isTime(own.at(-1)) ? own.pop() : undefined;
  return { chosen: member.takesSelector ? own.shift() ?? member.defaultSelector : undefined, own, time };
}

function isWorthNaming(value: unknown): boolean {
  return typeof value === "string" || [RegExp, ScriptFunction, ScriptObject].some((kind) => value instanceof kind);
}

/** Checks and names the arguments, and from them what messages call the call. */
export const checkArguments: Stage<Recorded, Checked> = ({ name, member, receiver, given, remotes, trail }, next) => {
  const { chosen, own, time } = arrange(member, given);
  const args = member.takesSelector
    ? parseArguments(name, { selector, ...member.parameters }, [chosen, ...own])
    : parseArguments(name, member.parameters, own);
  const on = remotes.describe(receiver);
  const isOwnSubject = receiver.kind === "locator" || "id" in receiver;
  const subject = member.takesSelector ? chosen : isOwnSubject ? undefined : own[0];
  const label = [isWorthNaming(subject) && remotes.show(subject), on].filter(Boolean).join(" in ");
  trail.title = `${member.verb ?? `call ${name}`} ${label}`.trim();
  return next({ args, timeOptions: args.options ?? time, label });
};
