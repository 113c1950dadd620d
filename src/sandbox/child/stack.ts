/** Finds the script's own lines in stack traces. */
import type { Stack } from "../messages.ts";

export const BUNDLE_NAME = "tabspec-bundle.js";
/** The line that opens the function around the bundle. */
const WRAPPER_LINES = 1;
const FRAME = /tabspec-bundle\.js(?:, <anonymous>)?:(\d+):(\d+)/g;
const MAX_FRAMES = 12;
const NativeError = Error;

Error.stackTraceLimit = 40;

export function stackOf(error: unknown): Stack {
  const text = (error as Error | undefined)?.stack;
  const stack: Stack = [];
  FRAME.lastIndex = 0;
  for (let frame; typeof text === "string" && stack.length < MAX_FRAMES && (frame = FRAME.exec(text));) {
    stack[stack.length] = [+frame[1]! - WRAPPER_LINES, +frame[2]!];
  }
  return stack;
}

/** An error that holds the present stack, to be given a message if the call that is being made fails. */
export function captureSite(): Error {
  return new NativeError();
}

export function failAt(site: Error, name: string, message: string): Error {
  const frames = site.stack?.replace(/^.*/, "") ?? "";
  const error = new NativeError(message);
  Object.defineProperty(error, "name", { value: name, writable: true, configurable: true });
  error.stack = `${name}: ${message}${frames}`;
  return error;
}
