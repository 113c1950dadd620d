/** Makes a misspelt or missing member fail at once, with the call that was meant. */
import { suggest } from "../../base/suggest.ts";
import type { Dialect } from "../messages.ts";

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

const OWN_PAGE = "the test's own page. For another user, write another test with its own storageState";

/** For what Playwright has and a module's page lacks. */
const INSTEAD_OF_PLAYWRIGHTS: Record<string, string> = {
  newPage: OWN_PAGE,
  newContext: OWN_PAGE,
  routeFromHAR: "--replay <dir>",
  evaluateHandle: "locator.elementHandle() for an element, or evaluate() for data",
  getProperty: "evaluate((element) => element.property)",
  tap: "click()",
  clock: '"clock" in tabspec.json, or addInitScript()',
  exposeFunction: 'console.log() in the page, and page.on("console")',
  exposeBinding: 'console.log() in the page, and page.on("console")',
  addScriptTag: "addInitScript({ path }) or evaluate()",
  addStyleTag: "evaluate(), or the style option of screenshot()",
  addLocatorHandler: "a step that dismisses the overlay",
  setOffline: 'route("**", (route) => route.abort())',
  createReadStream: "path(), and read() that",
  pause: "--headed",
  tracing: "tabspec report, which shows each step",
};

export function isProbe(key: string): boolean {
  return PROBES.test(key);
}

/** An object with `members`, on which reading any other name throws. */
export function closedObject<Members extends object>(
  name: string,
  members: Members,
  { playwright }: Dialect = {},
): Members {
  const fallback = new Proxy({}, {
    get(target, key, receiver) {
      if (typeof key === "symbol" || key in target || isProbe(key)) return Reflect.get(target, key, receiver);
      const known = Object.getOwnPropertyNames(members);
      const meant = suggest(key, known);
      const instead = playwright || key === "newContext" ? INSTEAD_OF_PLAYWRIGHTS : INSTEAD;
      const advice = Object.hasOwn(instead, key)
        ? `Use ${instead[key]}`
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
