import { messageOf, TabspecError } from "../base/errors.ts";

/** What a check saw. A problem is an error, so that it carries its own fix. */
export type Finding = { summary: string } | { problem: TabspecError };

/** @param next The fix for an error that brings none. */
export async function examine(check: () => Promise<string>, next: string): Promise<Finding> {
  try {
    return { summary: await check() };
  } catch (cause) {
    const problem = cause instanceof TabspecError ? cause : new TabspecError(messageOf(cause), { cause });
    problem.next ??= next;
    return { problem };
  }
}
