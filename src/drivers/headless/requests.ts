/** Reading the protocol's descriptions of requests. */
import type { CDPSession, Protocol } from "puppeteer-core";
import { attemptWithin } from "../../base/progress.ts";
import { fromBase64 } from "../../base/value_codec.ts";
import { type Body, type Exchange, LOST_BODY } from "../../tab/driver.ts";
import { joinHeaders } from "../../tab/interception.ts";

export function isIcon(url: string): boolean {
  return /icon|\.(ico|png|svg)(\?|$)/.test(url);
}

export function lowerCased(headers: Protocol.Network.Headers): Record<string, string> {
  return joinHeaders(Object.entries(headers));
}

const OF_THE_CONNECTION =
  /^(:|(host|connection|accept-encoding|content-length|priority|if-(none-match|modified-since))$)/;

/** Of the headers as they were sent, those that may decide the answer. */
export function addedHeaders(headers: Protocol.Network.Headers): Record<string, string> {
  return Object.fromEntries(Object.entries(lowerCased(headers)).filter(([name]) => !OF_THE_CONNECTION.test(name)));
}

export function decode(text: string, isBase64?: boolean): Uint8Array {
  return isBase64 ? fromBase64(text) : new TextEncoder().encode(text);
}

export async function requestBodyOf(
  session: CDPSession,
  requestId: string,
  request: Protocol.Network.Request,
): Promise<Body> {
  const entries = request.postDataEntries;
  if (entries?.length && entries.every(({ bytes }) => bytes !== undefined)) {
    return { bytes: await new Blob(entries.map(({ bytes }) => fromBase64(bytes!))).bytes() };
  }
  const answer = await attemptWithin(2000, () => session.send("Network.getRequestPostData", { requestId }));
  if (!answer) return LOST_BODY;
  return { bytes: decode(answer.postData, answer.base64Encoded) };
}

/** An `EventSource`'s message, as a server would have sent it. */
export function eventBytes({ eventName, eventId, data }: Protocol.Network.EventSourceMessageReceivedEvent): Uint8Array {
  const fields = [
    eventName !== "message" && `event: ${eventName}`,
    eventId && `id: ${eventId}`,
    ...data.split("\n").map((line) => `data: ${line}`),
  ];
  return decode(`${fields.filter(Boolean).join("\n")}\n\n`);
}

export function causeOf(
  { loaderId, initiator: { stack } }: Protocol.Network.RequestWillBeSentEvent,
): Exchange["cause"] {
  let origin = stack?.parent;
  while (origin && !/^set(Interval|Timeout)$/.test(origin.description ?? "")) origin = origin.parent;
  return {
    document: loaderId,
    stack: stack?.callFrames.map(({ url, lineNumber, columnNumber }) => `${url}:${lineNumber}:${columnNumber}\n`).join(
      "",
    ),
    timer: !origin ? "none" : origin.description === "setInterval" ? "interval" : "timeout",
  };
}
