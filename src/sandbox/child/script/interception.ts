/** Puppeteer's `setRequestInterception`, as a route whose requests go to the listeners for `request`. */
import type { ReceiverOf } from "../../../protocol/objects.ts";
import { standIn } from "../host.ts";
import type { Members, Method, ScriptObjects } from "../objects.ts";
import { closedObject } from "../unknown_member.ts";

const EVERY_URL = /(?:)/;

function heldRequest(route: Record<string, Method>, request: Members): object {
  let isHandled = false;
  const deciding = (member: string): Method => (...args) => (isHandled = true, route[member]!(...args));
  return closedObject("request", {
    ...request,
    continue: deciding("continue"),
    abort: deciding("abort"),
    respond: deciding("fulfill"),
    isInterceptResolutionHandled: () => isHandled,
  });
}

export function interceptionSetter(objects: ScriptObjects, receiver: ReceiverOf<"tab" | "page">): Method {
  const listeners = objects.listenersOf({ kind: "tab", id: receiver.tab }, receiver.dialect);
  const handler = standIn(
    "setRequestInterception",
    (route, request) => listeners.emit("request", heldRequest(route as Record<string, Method>, request as Members)),
  );
  return (isOn) => {
    if (typeof isOn !== "boolean") throw new TypeError("Cannot call setRequestInterception: it takes true or false");
    if (isOn === listeners.muted.has("request")) return Promise.resolve();
    listeners.muted[isOn ? "add" : "delete"]("request");
    return objects.call(receiver, isOn ? "route" : "unroute", [EVERY_URL, handler]);
  };
}
