/** One use of `expect`, up to its matcher, and how it fails. */
import { BASELINE_WRITTEN } from "../../../protocol/expect.ts";
import type { Host } from "../host.ts";
import { asVerdict } from "../races.ts";
import { failAt } from "../stack.ts";
import type { ExpectState } from "./state.ts";

export interface MatcherResult {
  pass: boolean;
  message?: string | (() => string);
}
export type CustomMatcher = (received: unknown, ...args: unknown[]) => MatcherResult | Promise<MatcherResult>;

/** What `expect.configure` and `expect.extend` set. */
export interface Settings {
  message?: string;
  timeout?: number;
  soft?: boolean;
  custom: Record<string, CustomMatcher>;
}

export interface Assertion extends Settings {
  host: Host;
  state: ExpectState;
  subject: unknown;
  isNot?: boolean;
  promise?: "resolves" | "rejects";
  /** The options of `expect.poll`, whose function is the subject. */
  poll?: object;
}

export function titleOf({ isNot, promise }: Assertion, name: string): string {
  return `expect(…).${promise ? `${promise}.` : ""}${isNot ? "not." : ""}${name}`;
}

/** Throws `thrown` from `site`, or keeps it for the spec's end. */
export function report({ message, soft, state }: Assertion, site: Error, thrown: unknown): void {
  const cause = thrown instanceof Error ? thrown : new Error(String(thrown));
  // The spec goes on, to write its other baselines. And no catch or second try can turn this into a pass.
  const isWritten = cause.name === BASELINE_WRITTEN;
  const error = failAt(
    site,
    isWritten ? "Error" : cause.name,
    message ? `${message}\n\n${cause.message}` : cause.message,
  );
  // Custom matchers that wrap a built-in one read this.
  Object.assign(error, { matcherResult: (cause as { matcherResult?: unknown }).matcherResult });
  if ((!soft && !isWritten) || state.isOver) throw asVerdict(error);
  state.softErrors.push(error);
  state.onSoftError?.();
}

/** For a mistake in the use of `expect`. */
export function misuse(what: string, reason: string, next: string): TypeError {
  return new TypeError(`Cannot call ${what}: ${reason}\nNext: ${next}`);
}
