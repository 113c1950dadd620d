/** Tells when each event of an `EventSource` comes. What it says is in the body of its exchange. */
import type { CDPSession } from "puppeteer-core";
import type { Emitter } from "../../base/emitter.ts";
import type { DriverEvents, Exchange } from "../../tab/driver.ts";

export function watchStreamEvents(session: CDPSession, events: Emitter<DriverEvents>): void {
  // An exchange does not have the browser's id for it, so it is known by when and where it began.
  const starts = new Map<string, string>();
  const exchanges = new Map<string, Exchange>();
  events.on("request", (exchange) => {
    if (exchange.type === "eventsource") {
      exchanges.set(`${exchange.details?.timing.startTime} ${exchange.url}`, exchange);
    }
  });
  session.on("Network.requestWillBeSent", ({ requestId, type, wallTime, request }) => {
    if (type === "EventSource") starts.set(requestId, `${wallTime * 1000} ${request.url}`);
  });
  session.on("Network.eventSourceMessageReceived", ({ requestId }) => {
    const exchange = exchanges.get(starts.get(requestId) ?? "");
    if (exchange) events.emit("streamEvent", exchange);
  });
}
