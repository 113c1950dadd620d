/** What a stage of the pipeline is, and what each may count on. */
import type { SourcePosition } from "../../../base/errors.ts";
import type { Tab } from "../../../tab/tab.ts";
import type { Target } from "../../../tab/target.ts";
import type { Dialect, Member } from "../dialect.ts";
import type { CallNotes, CallScope } from "../scope.ts";

/** A call as it enters the pipeline. */
export interface Begun extends Omit<CallScope, "step" | "label"> {
  dialect: Dialect;
  member: Member;
  /** The arguments, as the script or a gate gave them. */
  given: unknown[];
  position: SourcePosition | undefined;
  /** The outermost of the script's own calls that led to it. */
  origin?(): SourcePosition | undefined;
  /** Whether a branch of a `Promise.all` made it. */
  inBranch?: true;
  /** Those of the call that this one is part of. */
  enclosing: CallNotes | undefined;
}

/** How far a call has come. Later stages fill it in, for those that must speak of a failure. */
export interface Trail {
  /** Completes "Cannot …". */
  title: string;
  tab?: Tab;
  target?: Target;
  /** Work that is to be done beside the explaining of a failure, since both may have to wait for a stuck page. */
  onFailure: (() => Promise<void>)[];
}

export interface Recorded extends Begun {
  step: number | undefined;
  trail: Trail;
}

/**
 * Does its part, and calls `next` with what it adds to the call. It must not await anything before that unless it has
 * to, so that calls begin in the order made.
 */
export type Stage<Has, Adds extends object = object> = (
  call: Has,
  next: (adds: Adds) => Promise<unknown>,
) => Promise<unknown>;
