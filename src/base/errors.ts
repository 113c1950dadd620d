/** A place in a user's file. `file` is relative to the workspace; lines and columns count from 1. */
export interface SourcePosition {
  file: string;
  line: number;
  column: number;
}

export interface Explanation {
  /** What was tried, one line each. */
  log?: readonly string[];
  /** Elements that the reader may have meant, each with a selector that works. */
  nearest?: readonly string[];
  /** What to do about it. */
  next?: string;
  position?: SourcePosition;
  cause?: unknown;
}

/** A failure that we can explain. It is shown as a message with advice, never as a stack trace. */
export class TabspecError extends Error {
  override name = "TabspecError";
  log: readonly string[];
  nearest: readonly string[];
  next: string | undefined;
  position: SourcePosition | undefined;

  constructor(message: string, explanation: Explanation = {}) {
    super(message, { cause: explanation.cause });
    this.log = explanation.log ?? [];
    this.nearest = explanation.nearest ?? [];
    this.next = explanation.next;
    this.position = explanation.position;
  }
}

/** Wrong arguments or config: exit code 2. */
export class UsageError extends TabspecError {
  override name = "UsageError";
}

/** No browser, or no place to write: exit code 3. */
export class EnvironmentError extends TabspecError {
  override name = "EnvironmentError";
}

/** A run folder that is there, but is not a whole run: exit code 1. */
export class DamagedRunError extends TabspecError {
  override name = "DamagedRunError";
}

/** A call ran out of time. */
export class TimeoutError extends TabspecError {
  override name = "TimeoutError";
}

/** This driver cannot do what was asked. */
export class UnsupportedError extends TabspecError {
  override name = "UnsupportedError";
}

/** A script reached for something that the config does not grant. */
export class PermissionError extends TabspecError {
  override name = "PermissionError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message with its log, nearest elements and next step below it. */
export function explain(error: { message: string } & Pick<Explanation, "log" | "nearest" | "next">): string {
  const section = (title: string, lines: readonly string[] = []) =>
    lines.length ? [`${title}:`, ...lines.map((line) => `  - ${line}`)] : [];
  return [
    error.message,
    ...section("Tried", error.log),
    ...section("Nearest elements", error.nearest),
    ...(error.next ? [`Next: ${error.next}`] : []),
  ].join("\n");
}
