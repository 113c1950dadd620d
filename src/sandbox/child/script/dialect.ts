/** The members of a script's objects that do more than forward a call. */
import type { GivenTab } from "../../../protocol/messages.ts";
import type { ReceiverOf } from "../../../protocol/objects.ts";
import type { Members, Method, ObjectDialect, ScriptObjects } from "../objects.ts";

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
  newContext: "the test's own page. For another user, write another test with its own storageState",
  waitForTarget: "tab.waitForPopup()",
  context: "tab.cookies(), tab.setCookie() and tab.waitForPopup()",
  setContent: 'goto("data:text/html,…"), or a file with --site',
};

/** A promise of a handle that can also be used at once, as in `tab.ref("e5").click()`. */
function eagerHandle(objects: ScriptObjects, receiver: ReceiverOf<"tab" | "page">, member: string): Method {
  return (...args) => {
    const promise = objects.call(receiver, member, args);
    for (const name of objects.host.membersOf({ kind: "handle", dialect: "script" })) {
      const value: Method = (...rest) => objects.call(promise, name, rest);
      Object.defineProperty(promise, name, { value });
    }
    return promise;
  };
}

function tabMembers(objects: ScriptObjects, receiver: ReceiverOf<"tab" | "page">): Members {
  return {
    viewport: () => ({ ...objects.states.get(receiver.tab)!.viewport }),
    id: eagerHandle(objects, receiver, "id"),
    ref: eagerHandle(objects, receiver, "ref"),
  };
}

export const SCRIPT: ObjectDialect = {
  members: {
    tab: tabMembers,
    page: tabMembers,
    locator: (objects, receiver) => ({ setTimeout: (timeout: number) => objects.locator({ ...receiver, timeout }) }),
  },
  dialogs: { staysOpen: false, isForecast: false },
  instead: INSTEAD,
};

/** Puppeteer's `browser`. The host owns the real one, so to disconnect changes nothing there. */
function browser(objects: ScriptObjects, endpoint: string): Members {
  return objects.single({ kind: "browser", dialect: "script" }, () => {
    let isConnected = true;
    const disconnect = () => Promise.resolve(void (isConnected = false));
    return {
      wsEndpoint: () => endpoint,
      get connected() {
        return isConnected;
      },
      isConnected: () => isConnected,
      disconnect,
      close: disconnect,
    };
  });
}

/** The names that a script has for its tab. */
export function tabScope(objects: ScriptObjects, { states, endpoint }: GivenTab): Record<string, unknown> {
  objects.learn(states);
  const own = { tab: states[0]!.tab, dialect: "script" } as const;
  return {
    tab: objects.tab({ kind: "tab", ...own }),
    page: objects.tab({ kind: "page", ...own }),
    browser: browser(objects, endpoint),
  };
}
