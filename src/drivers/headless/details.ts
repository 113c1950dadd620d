/** What scripts can ask of an exchange beyond what the record has. */
import type { CDPSession, Protocol } from "puppeteer-core";
import type { ExchangeDetails } from "../../tab/control.ts";

export function newDetails({ wallTime }: Protocol.Network.RequestWillBeSentEvent): ExchangeDetails {
  return { headersKnown: Promise.withResolvers(), timing: { startTime: wallTime * 1000 } };
}

export class DetailsWatcher {
  /** For each open request, its details and the browser's time at its start. */
  readonly #answered = new Map<string, { details: ExchangeDetails; start: number }>();

  watch(session: CDPSession): void {
    session.on("Network.loadingFinished", ({ requestId, encodedDataLength, timestamp }) => {
      const { details, start } = this.#answered.get(requestId) ?? {};
      this.#answered.delete(requestId);
      if (!details) return;
      details.allBytes = encodedDataLength;
      details.timing.responseEnd = start ? (timestamp - start) * 1000 : 0;
    });
  }

  onResponse(requestId: string, details: ExchangeDetails, response: Protocol.Network.Response): void {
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
  }
}
