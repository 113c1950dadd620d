/** Finds the script's own lines in stack traces. */
import type { Stack } from "../../protocol/messages.ts";

/** The line that opens the function around the bundle. */
const WRAPPER_LINES = 1;
const FRAME = /tabspec-bundle-(\d+)\.js(?:, <anonymous>)?:(\d+):(\d+)/g;
const LINE_END = /\r\n|[\n\r\u2028\u2029]/;
const MAX_FRAMES = 12;
const NativeError = Error;

Error.stackTraceLimit = 40;

let bundles = 0;
let latestCode = "";

/** Only the latest bundle's lines count. An earlier script's functions may still be called, but its text is gone. */
export function nameBundle(code: string): string {
  latestCode = code;
  return `tabspec-bundle-${++bundles}.js`;
}

/** For a process that loads the user's files itself. */
export const frames: {
  placeOf?(frame: string): Stack[number] | undefined;
  stackOf(error: Error | undefined): string | undefined;
} = { stackOf: (error) => error?.stack };

function isUsers(frame: string): boolean {
  return frames.placeOf ? !!frames.placeOf(frame) : frame.includes("tabspec-bundle-");
}

/** The frames of `site` below the user's innermost. */
export function framesOfCaller(site: Error): string {
  const all = frames.stackOf(site)?.split("\n").filter(isUsers) ?? [];
  return all.slice(all.length > 1 ? 1 : 0).map((frame) => `\n${frame}`).join("");
}

export function stackOf(error: unknown): Stack {
  const text = frames.stackOf(error as Error | undefined);
  if (frames.placeOf) return `${text}`.split("\n").map(frames.placeOf).filter((place) => !!place).slice(0, MAX_FRAMES);
  const stack: Stack = [];
  FRAME.lastIndex = 0;
  for (let frame; typeof text === "string" && stack.length < MAX_FRAMES && (frame = FRAME.exec(text));) {
    if (+frame[1]! === bundles) stack[stack.length] = [+frame[2]! - WRAPPER_LINES, +frame[3]!];
  }
  return stack;
}

export function bundleCode(): string {
  return latestCode;
}

/** A site for the place where a function is written, if that is in the latest bundle. */
export function siteOfSource(fn: unknown): Error {
  const found = typeof fn === "function" ? latestCode.lastIndexOf(Function.prototype.toString.call(fn)) : -1;
  const site = new NativeError();
  const lines = latestCode.slice(0, found).split(LINE_END);
  site.stack = found < 0
    ? ""
    : `\n    at tabspec-bundle-${bundles}.js:${lines.length + WRAPPER_LINES}:${lines.at(-1)!.length + 1}`;
  return site;
}

/** An error that holds the present stack, to be given a message if the call that is being made fails. */
export function captureSite(): Error {
  return new NativeError();
}

export function failAt(site: Error, name: string, message: string): Error {
  const below = frames.stackOf(site)?.replace(/^.*/, "") ?? "";
  const error = new NativeError(message);
  Object.defineProperty(error, "name", { value: name, writable: true, configurable: true });
  error.stack = `${name}: ${message}${below}`;
  return error;
}
