/** Playwright's dialect in the script's process. */
import { type Receiver, type ReceiverOf, rootOf } from "../../../protocol/objects.ts";
import type { Members, ObjectDialect, ScriptObjects } from "../objects.ts";
import { apiMembers } from "../api_requests.ts";
import { dialect } from "./emitters.ts";
import { INSTEAD } from "./instead.ts";
import { descriptionOf, sourceOf } from "./locators.ts";
import { downloadObject, OWN_OBJECTS } from "./own_objects.ts";
import { contextMembers, pageMembers, pageObject, workerObject } from "./pages.ts";
import { requestOf, responseOf } from "./traffic.ts";

function inPage(objects: ScriptObjects, receiver: Receiver): Members {
  return { page: () => pageObject(objects, (rootOf(receiver) as ReceiverOf<"page" | "frame" | "handle">).tab) };
}

export const PLAYWRIGHT: ObjectDialect = {
  members: {
    context: contextMembers,
    page: pageMembers,
    request: apiMembers,
    frame: inPage,
    locator: (objects, receiver) => ({
      ...inPage(objects, receiver),
      description: () => descriptionOf(receiver),
      toString: () => descriptionOf(receiver) ?? sourceOf(receiver),
    }),
    handle: () => ({
      asElement() {
        return this;
      },
      toString: () => "JSHandle@node",
    }),
  },
  build: {
    own: (objects, { sort, facts }) => OWN_OBJECTS[sort]!(objects, facts as never),
    request: (objects, { request }) => requestOf(objects, request).object,
    response: responseOf,
    download: downloadObject,
    route(objects, { id, request }) {
      const { object } = requestOf(objects, request);
      return objects.make({ kind: "route", id, dialect }, { request: () => object });
    },
  },
  dialogMembers: (objects, tab) => ({ page: () => pageObject(objects, tab) }),
  onState(objects, before, { tab, workers = [], isClosed }) {
    for (const { id } of before?.isClosed ? [] : before?.workers ?? []) {
      if (!isClosed && workers.some((worker) => worker.id === id)) continue;
      const worker = workerObject(objects, tab, id);
      objects.listenersOf({ kind: "object", id }, dialect).emit("close", worker);
    }
  },
  dialogs: { staysOpen: true, isForecast: true },
  instead: INSTEAD,
};
