/** The short phrases by which programs know Playwright's errors. Our own explanation comes first. */
import { assertionHead } from "../../protocol/expect.ts";
import { locatorSource } from "../../protocol/locator_source.ts";
import type { Receiver } from "../../protocol/objects.ts";
import type { Dialect } from "../core/dialect.ts";
import { ScriptObject } from "../core/receivers.ts";

const TIMED_OUT = /\(timed out after (\d+) ms\)/;

const PHRASES: [ours: RegExp, theirs: string][] = [
  [TIMED_OUT, "Timeout $1ms exceeded."],
  [/the (tab|context|worker) was closed/, "Target page, context or browser has been closed"],
  [/the page has crashed/, "Target crashed"],
  [/its element has left the page/, "Element is not attached to the DOM"],
  [/its frame has left the page/, "Frame was detached"],
  [/the page navigated before it answered|the page has navigated/, "Execution context was destroyed"],
  [/is a handle of another frame/, "JSHandles can be evaluated only in the context they were created!"],
  [/it is a download, not a page/, "Download is starting"],
  [/it is not a valid URL|there is no base URL/, "Cannot navigate to invalid URL"],
  [/: it is hidden/, "Element is not visible"],
  [/it is outside the viewport/, "Element is outside of the viewport"],
  [/(\d+) elements match \(strict mode violation\)/, "strict mode violation: {locator} resolved to $1 elements"],
  [/^Cannot evaluate on ("(?:[^"\\]|\\.)*").*: no element matches$/, "Failed to find element matching selector $1"],
  [/is not an input, a textarea or a select/, "Node is not an <input>, <textarea> or <select> element"],
  [/is not an HTML element/, "Node is not an HTMLElement"],
  [/is not a <select multiple>/, "Not a select element with a multiple attribute"],
  [/is not a checkbox/, "Not a checkbox or radio button"],
  [/is not a value that this \w+ input takes/, "Malformed value"],
  [/the request context was disposed/, "Target page, context or browser has been closed"],
  [/the response was disposed/, "Response has been disposed"],
  [/ECONNRESET: (socket hang up|aborted)/, "$1"],
  [/its body is not valid (\S+) \(/, "failed to decompress '$1' encoding"],
  [/browsers do not read the body of a redirect/, "Response body is unavailable for redirect responses"],
  [/it has been handled already/, "Route is already handled!"],
];

const CLASSES: Record<string, string> = {
  handle: "elementHandle",
  value: "jsHandle",
  context: "browserContext",
  request: "apiRequestContext",
};

/** Undefined where it needs an escape, in which form a secret inside it would not be recognized. */
function sourceOf(receiver: Receiver, selector?: string): string | undefined {
  if (receiver.kind !== "locator" && selector === undefined) return undefined;
  const chain = receiver.kind === "locator" ? receiver.chain : [{ member: "locator", args: [selector] }];
  const source = locatorSource(chain, (value) => value instanceof ScriptObject ? value.receiver : undefined);
  return source.includes("\\") ? undefined : source;
}

function phraseFor(firstLine: string, phrases: typeof PHRASES): string | undefined {
  const found = phrases.find(([ours]) => ours.test(firstLine));
  return found && found[0].exec(firstLine)![0].replace(...found);
}

function linesForAssertion(name: string, { kind }: Receiver, message: string): string[] {
  const isMissing = /^Received: no element$/m.test(message);
  // To Playwright, an assertion that runs out of time has simply failed.
  const phrase = phraseFor(message.split("\n")[0]!, PHRASES.slice(1)) ??
    (isMissing ? "Error: element(s) not found" : []);
  return [assertionHead(kind, name.replace(/^.*?expect\./, "")), phrase].flat();
}

function linesForCall(name: string, firstLine: string): string[] {
  const [owner, member] = name.split(".").slice(-2);
  const phrase = phraseFor(firstLine, PHRASES);
  return phrase ? [`${CLASSES[owner!] ?? owner}.${member}: ${phrase}`] : [];
}

export const remarkOn: Dialect["remarkOn"] = ({ name, effect, receiver, selector }, message) => {
  const [firstLine, source] = [message.split("\n")[0]!, sourceOf(receiver, selector)];
  const lines = (effect === "asserts" ? linesForAssertion(name, receiver, message) : linesForCall(name, firstLine))
    .map((line) => line.replace("{locator}", () => source ?? "the selector"));
  if (source && TIMED_OUT.test(firstLine)) lines.push(`waiting for ${source}`);
  return lines.length ? `Playwright says: ${lines.join("\n  ")}` : undefined;
};
