/** Tells of a page's sockets. */
import type { CDPSession } from "puppeteer-core";
import { Emitter } from "../../base/emitter.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import type { Socket } from "../../tab/control.ts";
import type { DriverEvents } from "../../tab/driver.ts";
import { watchStreamEvents } from "./stream_events.ts";

/** All that Vite's server and its client say to each other while no file changes. */
const VITE_AT_REST = /^\{"type":"(connected|ping)"\}$/;

const BINARY = 2;

export function watchConnections(session: CDPSession, events: Emitter<DriverEvents>): void {
  watchStreamEvents(session, events);
  const open = new Map<string, Socket>();
  session.on("Network.webTransportCreated", ({ url }) => events.emit("connection", { url }));
  session.on("Network.webSocketCreated", ({ requestId, url, initiator }) => {
    // Our own code in the page has no URL.
    const isIdle = !!initiator?.stack?.callFrames.find((frame) => frame.url)?.url.endsWith("/@vite/client");
    open.set(requestId, { url, isIdle, events: new Emitter() });
    events.emit("socket", open.get(requestId)!);
    events.emit("connection", { url, isIdle });
  });
  session.on("Network.webSocketHandshakeResponseReceived", ({ requestId, response: { status, headers } }) => {
    const socket = open.get(requestId);
    const protocol = Object.entries(headers).find(([name]) => /^sec-websocket-protocol$/i.test(name))?.[1];
    if (socket && status < 300) socket.protocol = protocol ?? "";
  });
  for (const [name, ours] of [["Sent", "framesent"], ["Received", "framereceived"]] as const) {
    session.on(`Network.webSocketFrame${name}`, ({ requestId, response: { opcode, payloadData } }) => {
      const socket = open.get(requestId);
      socket?.events.emit(ours, { payload: opcode === BINARY ? fromBase64(payloadData) : payloadData });
      if (!socket?.isIdle || VITE_AT_REST.test(payloadData)) return;
      socket.isIdle = false;
      events.emit("connection", { url: socket.url });
    });
  }
  session.on(
    "Network.webSocketFrameError",
    (event) => open.get(event.requestId)?.events.emit("socketerror", event.errorMessage),
  );
  session.on("Network.webSocketClosed", ({ requestId }) => {
    open.get(requestId)?.events.emit("close", undefined);
    open.delete(requestId);
  });
  events.on("closed", () => open.forEach((socket) => socket.events.emit("close", undefined)));
}
