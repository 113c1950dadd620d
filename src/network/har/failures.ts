/** Chromium's names for network errors, which HAR files keep in `_error`. */
import { ABORT_CODES } from "../../tab/interception.ts";

const BROKEN_TRANSFER =
  /^net::ERR_(CONTENT_(LENGTH_MISMATCH|DECODING_FAILED)|\w+_CHUNKED_ENCODING|(CONNECTION|HTTP2|QUIC|SSL)_\w+|TIMED_OUT|NETWORK_CHANGED|INTERNET_DISCONNECTED)$/;

/** Whether the network cut a response's body short, and not the page or the end of the spec. */
export function isBrokenTransfer(error: string): boolean {
  return BROKEN_TRANSFER.test(error);
}

/** The code with which to fail a request so again. That a page gave a request up is no failure to repeat. */
export function abortCodeOf(error: string): string {
  const code = error.replace(/^net::ERR|_/g, "").toLowerCase();
  return code !== "aborted" && ABORT_CODES.some((known) => known.toLowerCase() === code) ? code : "failed";
}
