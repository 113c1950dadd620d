/** How a call is declared: its traits, its parameters and its work. The pipeline's stages read the traits. */
import type { Json } from "../../base/value_codec.ts";
import type { MemberTraits, StepTraits } from "../../protocol/traits.ts";
import type { Arguments, Parameters } from "./arguments.ts";
import type {
  CallScope,
  OnContext,
  OnDownload,
  OnHandle,
  OnResponse,
  OnRoute,
  OnTab,
  OnTabOrContext,
} from "./scope.ts";

export interface Traits extends StepTraits, MemberTraits {
  /**
   * Completes "Cannot …". The target, or else a first argument that is a string or a pattern, is named after it.
   * Without it, the call is named.
   */
  verb?: string;
  /** In steps and gates, in place of its receiver's kind and its member's name. */
  name?: string;
  /** Like every wait, it has all the time that the spec has left, rather than the action timeout. */
  isLong?: true;
  /** Which of the default timeouts that a test can set is its limit, if not that for actions. */
  defaultTimeout?: "navigation" | "none";
  /** What its first argument is, if that goes into a field: more text, a whole value, a key, or a key let go. */
  enters?: "text" | "value" | "key" | "release";
  /** The record has no step for it. */
  isStep?: false;
  /** The calls that its function makes are part of its own step, since how many there are depends on timing. */
  enclosesCalls?: true;
  /** It takes any number of values, and may still end with `{ timeout }`. */
  hasTrailingTime?: true;
  /** Whether it goes on when what it is called on has been closed or disposed of. */
  outlivesReceiver?(args: Record<string, unknown>): boolean;
  /** Puts arguments that came in another common shape into that of its parameters. */
  rearrange?(args: unknown[]): unknown[];
  /** Takes credentials out of an argument or the result, for the record. */
  conceal?(recorded: Json): Json;
}

export interface Call<Scope = never> extends Traits {
  parameters: Parameters;
  run: (scope: Scope, args: Record<string, unknown>) => unknown;
}

export type Calls<Scope> = Record<string, Call<Scope>>;

interface Declaration<Scope, P extends Parameters> extends Traits {
  parameters?: P;
  run: (scope: Scope, args: Arguments<P>) => unknown;
}

/** Gives the function that declares calls which need `Scope`, and types their arguments by their parameters. */
export function declarer<Scope>(): <P extends Parameters>(declaration: Declaration<Scope, P>) => Call<Scope> {
  return ({ parameters = {}, run, ...traits }) => ({ ...traits, parameters, run: run as Call<Scope>["run"] });
}

export const onSpec = declarer<CallScope>();
export const onContext = declarer<OnContext>();
export const onTabOrContext = declarer<OnTabOrContext>();
export const onTab = declarer<OnTab>();
export const onHandle = declarer<OnHandle>();
export const onResponse = declarer<OnResponse>();
export const onDownload = declarer<OnDownload>();
export const onRoute = declarer<OnRoute>();

export function hasAllTime({ effect, isLong }: Traits): boolean {
  return effect === "waits" || !!isLong;
}
