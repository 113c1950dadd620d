/** The two sides of a routed WebSocket. What a side's handlers do not take is passed on to the other. */
import type { RouteOrder, SocketAct } from "../../../protocol/sockets.ts";
import { toBuffer } from "../host.ts";
import type { Method, ScriptObjects } from "../objects.ts";
import { closedObject } from "../unknown_member.ts";
import { dialect } from "./emitters.ts";

type Side = "page" | "server";

interface Facts {
  id: string;
  url: string;
  protocols: string[];
  /** What the page did before its route was chosen. */
  early: SocketAct[];
}

function check(isGood: boolean, member: string, expected: string): void {
  if (!isGood) throw new TypeError(`Cannot call webSocketRoute.${member}: expected ${expected}`);
}

function closing({ code, reason, ...others }: { code?: number; reason?: string } = {}): SocketAct {
  const isGood = Number.isInteger(code ?? 0) && typeof (reason ?? "") === "string" && !Object.keys(others).length;
  check(isGood, "close", "{ code, reason }, a whole number and a string");
  return { type: "close", code, reason, wasClean: true };
}

export function socketRouteObject(objects: ScriptObjects, { id, url, protocols, early }: Facts): object {
  const handlers: Record<Side, { message?: Method; close?: Method }> = { page: {}, server: {} };
  let isConnected = false;

  // A message that comes as its test ends has nobody left to get it.
  const order = (order: RouteOrder) =>
    objects.isOver ? Promise.resolve() : objects.call({ kind: "browser", dialect }, "internal.socket", [id, order]);

  const sideOf = (side: Side, connectToServer: () => object) => {
    const handling = (type: SocketAct["type"], member: string) => (handler: Method) => {
      check(typeof handler === "function", member, "a function");
      handlers[side][type] = handler;
    };
    const close = (options?: object) => order({ to: side, act: closing(options) });
    return closedObject("webSocketRoute", {
      ...{ url: () => url, protocols: () => [...protocols], connectToServer, close },
      ...{ onMessage: handling("message", "onMessage"), onClose: handling("close", "onClose") },
      send(data: string | Uint8Array) {
        check(typeof data === "string" || data instanceof Uint8Array, "send", "a string or a Buffer");
        order({ to: side, act: { type: "message", data } });
      },
      [Symbol.asyncDispose]: () => close(),
    });
  };

  const hear = (side: Side, act: SocketAct) => {
    const handler = handlers[side][act.type];
    if (handler) return act.type === "message" ? handler(toBuffer(act.data)) : handler(act.code, act.reason);
    if (side === "server") return order({ to: "page", act });
    if (isConnected) return order({ to: "server", act });
    // There is no server to answer the page's close.
    if (act.type === "close") return order({ to: "page", act });
  };
  const listeners = objects.listenersOf({ kind: "object", id }, dialect, ["page", "server"]);
  for (const side of ["page", "server"] as const) listeners.add(side, (act) => hear(side, act as SocketAct), false);
  // After the route's handler has begun.
  queueMicrotask(() => early.forEach((act) => listeners.emit("page", act)));

  return sideOf("page", () => {
    if (isConnected) throw new Error("Already connected to the server\nNext: Call connectToServer() once for a socket");
    isConnected = true;
    order({ to: "network" });
    return sideOf("server", () => {
      throw new Error("Cannot call connectToServer() on the server's side\nNext: Call it on the handler's argument");
    });
  });
}
