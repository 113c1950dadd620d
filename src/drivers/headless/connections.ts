/** Tells of a page's sockets. */
import type { CDPSession } from "puppeteer-core";
import { Emitter } from "../../base/emitter.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import type { Socket } from "../../tab/control.ts";
import type { DriverEvents } from "../../tab/driver.ts";

/** All that Vite's server and its client say to each other while no file changes. */
const VITE_AT_REST = /^\{"type":"(connected|ping)"\}$/;

const BINARY = 2;

function watchFrames(session: CDPSession, events: Emitter<DriverEvents>): void {
  const open = new Map<string, Socket["events"]>();
  session.on("Network.webSocketCreated", ({ requestId, url }) => {
    open.set(requestId, new Emitter());
    events.emit("socket", { url, events: open.get(requestId)! });
  });
  for (const [name, ours] of [["Sent", "framesent"], ["Received", "framereceived"]] as const) {
    session.on(`Network.webSocketFrame${name}`, ({ requestId, response: { opcode, payloadData } }) => {
      const socket = open.get(requestId);
      if (socket?.has(ours)) socket.emit(ours, { payload: opcode === BINARY ? fromBase64(payloadData) : payloadData });
    });
  }
  session.on(
    "Network.webSocketFrameError",
    (event) => open.get(event.requestId)?.emit("socketerror", event.errorMessage),
  );
  session.on("Network.webSocketClosed", ({ requestId }) => {
    open.get(requestId)?.emit("close", undefined);
    open.delete(requestId);
  });
}

export function watchConnections(session: CDPSession, events: Emitter<DriverEvents>): void {
  watchFrames(session, events);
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
