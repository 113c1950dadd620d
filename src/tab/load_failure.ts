import { TabspecError } from "../base/errors.ts";

const CAUSES: [RegExp, string, string][] = [
  [
    /CONNECTION.REFUSED|ECONNREFUSED|not connect/i,
    "the connection was refused",
    "Start the server, or check --base-url. To serve a folder, use --site",
  ],
  [
    /NAME_NOT_RESOLVED|DISCONNECTED|ENOTFOUND|EAI_AGAIN|dns error/,
    "the host was not found",
    "Check the host's name and the network",
  ],
  [
    /EMPTY_RESPONSE|ECONNRESET|CONNECTION.(RESET|CLOSED|terminated|was lost)/i,
    "the server closed the connection",
    "Look at the server's log",
  ],
  [/BLOCKED_BY_CLIENT/, "the request was blocked", "Check --allow-host, and the spec's routes"],
  [/FILE_NOT_FOUND/, "there is no such file", "Check the path"],
  [/UNSAFE_PORT/, "browsers refuse that port", "Run the server on another port"],
  [/CERT|SSL/, "the secure connection failed", "Check the certificate, or whether the server speaks plain http"],
  [/TOO_MANY_REDIRECTS/, "it redirects in a loop", "Look at the redirects in the run's responses"],
  [
    /ABORTED|cancelled/,
    "the navigation was cancelled",
    "It may have no content, or another navigation or a dialog stopped it",
  ],
];

/** @param code What the browser or the system called it. */
export function loadFailure(code: string, url: string): TabspecError {
  const [, cause, next] = CAUSES.find(([pattern]) => pattern.test(code)) ?? [, "the page did not load"];
  return new TabspecError(`${cause} (${code} at ${url})`, { next });
}

export function cutOffFailure(code: string): TabspecError {
  return new TabspecError(`only part of the page arrived (${code})`, {
    next: `Look at the server's log. To work with that part, pass { waitUntil: "commit" }`,
  });
}
