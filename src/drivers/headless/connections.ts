/** Tells of a page's sockets. */
import type { CDPSession } from "puppeteer-core";
import type { Emitter } from "../../base/emitter.ts";
import type { DriverEvents } from "../../tab/driver.ts";

/** All that Vite's server and its client say to each other while no file changes. */
const VITE_AT_REST = /^\{"type":"(connected|ping)"\}$/;

export function watchConnections(session: CDPSession, events: Emitter<DriverEvents>): void {
  const idle = new Map<string, string>();
  session.on("Network.webTransportCreated", ({ url }) => events.emit("connection", { url }));
  session.on("Network.webSocketCreated", ({ requestId, url, initiator }) => {
    const isIdle = !!initiator?.stack?.callFrames[0]?.url.endsWith("/@vite/client");
    if (isIdle) idle.set(requestId, url);
    events.emit("connection", { url, isIdle });
  });
  for (const name of ["Network.webSocketFrameReceived", "Network.webSocketFrameSent"] as const) {
    session.on(name, ({ requestId, response }) => {
      const url = idle.get(requestId);
      if (url && !VITE_AT_REST.test(response.payloadData) && idle.delete(requestId)) events.emit("connection", { url });
    });
  }
}
