/** The short phrases by which programs know Playwright's errors. Our own explanation comes first. */
import type { Dialect } from "../core/dialect.ts";

const PHRASES: [ours: RegExp, theirs: string][] = [
  [/\(timed out after (\d+) ms\)/, "Timeout $1ms exceeded."],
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

export const remarkOn: Dialect["remarkOn"] = ({ name, effect }, message) => {
  const firstLine = message.split("\n")[0]!;
  const found = PHRASES.slice(effect === "asserts" ? 1 : 0).find(([ours]) => ours.test(firstLine));
  if (!found) return undefined;
  const [owner, member] = name.split(".").slice(-2);
  return `Playwright says: ${CLASSES[owner!] ?? owner}.${member}: ${found[0].exec(firstLine)![0].replace(...found)}`;
};
