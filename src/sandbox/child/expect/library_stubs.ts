/** Takes the place of jest-util and jest-message-util, which reach for the disk and the environment as they load. */

export function isPromise(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

export function pluralize(word: string, count: number): string {
  return `${count} ${word}${count === 1 ? "" : "s"}`;
}

// A stack here would be that of the bundle, which means nothing to the reader.
export const formatStackTrace = (): string => "";
export const formatExecError = (error: Error): string => error.message;
export const separateMessageFromStack = (): { stack: string } => ({ stack: "" });
