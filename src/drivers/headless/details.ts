/** What scripts can ask of an exchange beyond what the record has. */
import type { CDPSession, Protocol } from "puppeteer-core";
import type { ExchangeDetails } from "../../tab/control.ts";

type Headers = Record<string, string>;
type Side = "requestHeaders" | "responseHeaders";

/** The browser tells of headers as they travelled apart from the rest, for each hop that did travel, and in order. */
interface Hops {
  travelled: ExchangeDetails[];
  requestHeaders: Headers[];
  responseHeaders: Headers[];
}

export function newDetails({ wallTime }: Protocol.Network.RequestWillBeSentEvent): ExchangeDetails {
  return { headersKnown: Promise.withResolvers(), timing: { startTime: wallTime * 1000 } };
}

export class DetailsWatcher {
  readonly #hops = new Map<string, Hops>();
  /** For each open request, its details and the browser's time at its start. */
  readonly #answered = new Map<string, { details: ExchangeDetails; start: number }>();

  watch(session: CDPSession): void {
    const hear = (side: Side) => ({ requestId, headers }: { requestId: string; headers: Headers }) => {
      this.#hopsOf(requestId)[side].push(headers);
      this.#pair(requestId);
    };
    session.on("Network.requestWillBeSentExtraInfo", hear("requestHeaders"));
    session.on("Network.responseReceivedExtraInfo", hear("responseHeaders"));
    session.on("Network.loadingFinished", ({ requestId, encodedDataLength, timestamp }) => {
      const { details, start } = this.#answered.get(requestId) ?? {};
      this.#answered.delete(requestId);
      if (!details) return;
      details.allBytes = encodedDataLength;
      details.timing.responseEnd = start ? (timestamp - start) * 1000 : 0;
    });
  }

  #hopsOf(requestId: string): Hops {
    if (!this.#hops.has(requestId)) {
      this.#hops.set(requestId, { travelled: [], requestHeaders: [], responseHeaders: [] });
    }
    return this.#hops.get(requestId)!;
  }

  #pair(requestId: string): void {
    const { travelled, requestHeaders, responseHeaders } = this.#hopsOf(requestId);
    while (travelled.length && requestHeaders.length && responseHeaders.length) {
      const known = { requestHeaders: requestHeaders.shift(), responseHeaders: responseHeaders.shift() };
      Object.assign(travelled.shift()!, known).headersKnown.resolve();
    }
    if (!travelled.length && !requestHeaders.length && !responseHeaders.length) this.#hops.delete(requestId);
  }

  onResponse(requestId: string, details: ExchangeDetails, response: Protocol.Network.Response, hasTravelled: boolean) {
    const { headers, protocol, remoteIPAddress: ipAddress, remotePort: port, securityDetails, timing } = response;
    Object.assign(details, { responseHeaders: headers, protocol, headerBytes: response.encodedDataLength });
    if (ipAddress && port) details.serverAddr = { ipAddress, port };
    if (securityDetails) {
      const { protocol, subjectName, issuer, validFrom, validTo } = securityDetails;
      details.securityDetails = { protocol, subjectName, issuer, validFrom, validTo };
    }
    if (timing) {
      Object.assign(details.timing, {
        ...{ domainLookupStart: timing.dnsStart, domainLookupEnd: timing.dnsEnd },
        ...{ connectStart: timing.connectStart, secureConnectionStart: timing.sslStart, connectEnd: timing.connectEnd },
        ...{ requestStart: timing.sendStart, responseStart: timing.receiveHeadersEnd },
      });
    }
    this.#answered.set(requestId, { details, start: timing?.requestTime ?? 0 });
    if (!hasTravelled) return details.headersKnown.resolve();
    this.#hopsOf(requestId).travelled.push(details);
    this.#pair(requestId);
  }
}
