/** Makes a misspelt or missing member fail at once, with the call that was meant. */
import { suggest } from "../../base/suggest.ts";

/** What the language and common libraries look for on any object. */
const PROBES = /^(then|toJSON|length|inspect|href|nodeType|tagName|asymmetricMatch|hasAttribute|\$\$typeof|_.*|@@.*)$/;

const INSTEAD: Record<string, string> = {
  navigate: "goto(url)",
  open: "goto(url)",
  visit: "goto(url)",
  setDefaultTimeout: "--action-timeout, or { timeout } on a call",
  setDefaultNavigationTimeout: "--timeout, or { timeout } on a call",
  setRequestInterception: "route(url, handler)",
  routeFromHAR: "--replay <dir>",
  sleep: "wait(ms), which is a global",
  getText: "text(selector)",
  getValue: "value(selector)",
  getTitle: "title()",
  getUrl: "url()",
  getProperty: "evaluate((element) => element.property)",
  snapshot: "ariaSnapshot()",
  find: "waitFor(selector)",
  querySelector: "$(selector)",
  querySelectorAll: "$$(selector)",
  $x: '$$("xpath/…")',
  waitForXPath: 'waitFor("xpath/…")',
  waitForElement: "waitFor(selector)",
  waitForRequest: "waitForResponse(url), then its request()",
  evaluateHandle: "$(selector) for an element, or evaluate() for data",
  tap: "click(selector)",
  submit: 'click() on the submit button, or press("Enter")',
  upload: "uploadFile(selector, path)",
  waitForFileChooser: "uploadFile(selector, path) on the file input",
  newPage: "the spec's own tab. A window that the page opens comes from tab.waitForPopup()",
  waitForTarget: "tab.waitForPopup()",
  context: "tab.cookies(), tab.setCookie() and tab.waitForPopup()",
  setContent: 'goto("data:text/html,…"), or a file with --site',
};

export function isProbe(key: string): boolean {
  return PROBES.test(key);
}

/** An object with `members`, on which reading any other name throws. */
export function closedObject<Members extends object>(name: string, members: Members): Members {
  const fallback = new Proxy({}, {
    get(target, key, receiver) {
      if (typeof key === "symbol" || key in target || isProbe(key)) return Reflect.get(target, key, receiver);
      const known = Object.getOwnPropertyNames(members);
      const meant = suggest(key, known);
      const advice = Object.hasOwn(INSTEAD, key)
        ? `Use ${INSTEAD[key]}`
        : meant
        ? `Did you mean ${name}.${meant}?`
        : `Use one of ${known.sort().join(", ")}`;
      throw new TypeError(`${name}.${key} is not a function or property of ${name}\nNext: ${advice}`);
    },
  });
  const describe = () => `[${name}]`;
  Object.defineProperty(members, Symbol.for("Deno.customInspect"), { value: describe });
  Object.defineProperty(members, Symbol.for("nodejs.util.inspect.custom"), { value: describe });
  Object.defineProperty(members, Symbol.toPrimitive, { value: describe });
  return Object.setPrototypeOf(members, fallback);
}
