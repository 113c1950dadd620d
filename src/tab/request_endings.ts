/** Tells a request that broke from one that was only called off. */
import type { Body, Driver, Exchange } from "./driver.ts";

/** How a request ended without a whole answer. */
export interface Breakdown {
  reason: string;
  /** The page, a route or a navigation called it off, so nothing is wrong with it. */
  isCalledOff: boolean;
}

export function isPagesOwn({ type, byBrowser }: Exchange): boolean {
  return type !== "preflight" && !byBrowser;
}

function breakdownOf({ answeredBy }: Exchange, body: Body, isOvertaken: boolean): Breakdown | undefined {
  if (!("missing" in body) || (body.missing !== "failed" && body.missing !== "incomplete")) return undefined;
  const { missing, reason } = body;
  if (answeredBy === "route") return { reason: "aborted by a route", isCalledOff: true };
  if (answeredBy === "allowHosts") return { reason: "blocked by allowHosts", isCalledOff: false };
  if (reason.startsWith("net::")) return { reason, isCalledOff: reason.startsWith("net::ERR_ABORTED") };
  // On cmux we have only the page's own error, which is the same for a navigation as for a broken connection.
  return {
    reason,
    isCalledOff: missing === "incomplete" || isOvertaken || /^(AbortError|the page aborted)/.test(reason),
  };
}

/** Hears of each request of the page's that ends without a whole answer. */
export function watchBreakdowns(
  { events, frames }: Pick<Driver, "events" | "frames">,
  hear: (exchange: Exchange, breakdown: Breakdown) => void,
): void {
  let [documents, isLeaving] = [0, false];
  const isMain = (frameId: string) => frameId === frames()[0]?.id;
  events.on("navigationStarted", ({ frameId }) => isLeaving ||= isMain(frameId));
  events.on("navigationDropped", ({ frameId }) => isLeaving &&= !isMain(frameId));
  events.on("navigated", ({ frameId, sameDocument }) => {
    if (!isMain(frameId)) return;
    isLeaving = false;
    if (!sameDocument) documents++;
  });
  events.on("request", (exchange) => {
    if (!isPagesOwn(exchange)) return;
    const madeIn = documents;
    exchange.body.then((body) => {
      const isOvertaken = exchange.type !== "document" && (isLeaving || madeIn !== documents);
      const breakdown = breakdownOf(exchange, body, isOvertaken);
      if (breakdown) hear(exchange, breakdown);
    });
  });
}
