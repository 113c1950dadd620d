/** The members of a script's objects that do more than forward a call. */
import type { GivenTab } from "../../../protocol/messages.ts";
import { type Receiver, type ReceiverOf, rootOf } from "../../../protocol/objects.ts";
import { apiMembers } from "../api_requests.ts";
import type { Members, Method, ObjectDialect, ScriptObjects } from "../objects.ts";
import { INSTEAD } from "./instead.ts";
import { interceptionSetter } from "./interception.ts";
import { OWN_OBJECTS } from "./own_objects.ts";

const dialect = "script";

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

function pageOf(objects: ScriptObjects, tab: number): Members {
  return objects.tab({ kind: "page", tab, dialect });
}

function inPage(objects: ScriptObjects, receiver: Receiver): Members {
  return { page: () => pageOf(objects, (rootOf(receiver) as ReceiverOf<"page" | "frame" | "handle">).tab) };
}

function tabMembers(objects: ScriptObjects, receiver: ReceiverOf<"tab" | "page">): Members {
  const state = () => objects.states.get(receiver.tab)!;
  const listeners = objects.listenersOf({ kind: "tab", id: receiver.tab }, dialect);
  // Nobody awaits these. Calls begin in order, and a failure floats and so fails the script.
  const setter = (member: string): Method => (...args) =>
    void (async () => await objects.call(receiver, member, args))();
  return {
    viewport: () => ({ ...state().viewport }),
    viewportSize: () => ({ width: state().viewport.width, height: state().viewport.height }),
    id: eagerHandle(objects, receiver, "id"),
    ref: eagerHandle(objects, receiver, "ref"),
    context: () => objects.single({ kind: "context", context: state().context, dialect }),
    browser: () => objects.single({ kind: "browser", dialect }),
    removeAllListeners: (event?: string) => (listeners.removeAll(event), objects.tab(receiver)),
    setDefaultTimeout: setter("setDefaultTimeout"),
    setDefaultNavigationTimeout: setter("setDefaultNavigationTimeout"),
    setRequestInterception: interceptionSetter(objects, receiver),
  };
}

export const SCRIPT: ObjectDialect = {
  members: {
    tab: (objects, receiver) => ({ ...tabMembers(objects, receiver), page: pageOf(objects, receiver.tab) }),
    page: (objects, receiver) => ({
      ...tabMembers(objects, receiver),
      request: objects.single({ kind: "request", context: objects.states.get(receiver.tab)!.context, dialect }),
    }),
    context: (objects, receiver) => ({
      pages: () =>
        [...objects.states.values()].filter(({ context, isClosed }) => context === receiver.context && !isClosed)
          .map(({ tab }) => pageOf(objects, tab)),
    }),
    request: apiMembers,
    frame: inPage,
    locator: (objects, receiver) => ({
      ...inPage(objects, receiver),
      setTimeout: (timeout: number) => objects.locator({ ...receiver, timeout }),
    }),
    handle: () => ({
      asElement() {
        return this;
      },
    }),
  },
  build: { own: (objects, { sort, facts }) => OWN_OBJECTS[sort]!(objects, facts as never) },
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
