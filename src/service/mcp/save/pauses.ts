/** A page goes on working between two scripts. A spec has no such pause, so it waits for what happened in it. */
import type { TracedCall } from "../../../calls/core/call_trace.ts";
import type { Redactor } from "../../../evidence/redaction/redactor.ts";
import type { Exchange } from "../../../tab/driver.ts";
import type { Tab } from "../../../tab/tab.ts";

/** Patterns in code, as `waitForResponse` and `waitForUrl` take them. */
export interface Pause {
  /** A request of the last action that changed something on the server. */
  write?: string;
  /** The last that fetched data. */
  read?: string;
  /** Where the page went by itself. */
  url?: string;
}

/** Reads that answer at once, with whatever the page has by then. */
const WAITS_FOR_NOTHING =
  /^(count|isVisible|isHidden|all\w+|\$\$?|\$\$eval|evaluate\w*|text|innerText|textContent|html)$/;

/**
 * Code that matches `path` in another run, which has another port and other ids.
 *
 * @param unlike An address that it must not match.
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(patternOf("/api/v1/notes"), '"/api/v1/notes"');
 * const url = (path: string) => `http://127.0.0.1:80${path}`;
 * const matches = (code: string, path: string) => new RegExp(code.slice(1, -1)).test(url(path));
 * assert(matches(patternOf("/issues/3"), "/issues/41") && !matches(patternOf("/issues/3"), "/issues/new"));
 * assert(matches(patternOf("/", "/login"), "/?a") && !matches(patternOf("/", "/login"), "/login/"));
 * ```
 */
export function patternOf(path: string, unlike = ""): string {
  const parts = path.split("/");
  const isId = (part: string) => /\d/.test(part) && !/^v\d+$/.test(part);
  if (!parts.some(isId) && !unlike.includes(path) && !path.includes("*")) return JSON.stringify(path);
  const source = parts.map((part) =>
    /^\d+$/.test(part) ? "\\d+" : isId(part) ? "[^/]*\\d[^/]*" : part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")
  ).join("\\/");
  return `/${path === "/" ? "\\/\\/[^/]+" : ""}${source}($|[?#])/`;
}

function placeOf(address: string): string | undefined {
  const url = URL.parse(address);
  return url?.protocol.startsWith("http")
    ? url.pathname + (url.hash.startsWith("#/") ? url.hash.split("?")[0] : "")
    : undefined;
}

/** To be asked when the script after `script` is about to begin, or when it is saved as the last. */
export function pauseAfter(script: { url: string; calls: TracedCall[] }, tab: Tab, redactor: Redactor): Pause {
  const here = tab.driver.frames()[0]?.url ?? "about:blank";
  const last = script.calls.findLastIndex(({ effect, outcome, member }) =>
    effect === "acts" && (outcome !== "failed" || member.startsWith("evaluate"))
  );
  const action = script.calls[last];
  // A script that went on to wait or to check has said itself when it is done.
  const isSettled = script.calls.slice(last + 1).some(({ effect, outcome }) =>
    outcome === "done" && (effect === "waits" || effect === "asserts")
  );
  const [before, now] = [placeOf((!isSettled && action?.urlAfter) || script.url), placeOf(here)];
  const url = now && now !== before && redactor.text(now) === now ? patternOf(now, before) : undefined;
  if (action?.outcome !== "done" || isSettled || action.member.startsWith("evaluate")) return { url };
  const { all } = tab.traffic;
  const start = all.lastIndexOf(action.requestBefore!) + 1;
  if (action.requestBefore && !start) return { url };
  const caused = all.slice(start).filter(({ type, response, url, cause }) =>
    (type === "fetch" || type === "xhr") && response && cause?.timer !== "interval" &&
    URL.parse(url)?.origin === URL.parse(here)?.origin && redactor.text(url) === url
  );
  const pattern = (exchange: Exchange | undefined) => exchange && patternOf(new URL(exchange.url).pathname);
  return {
    url,
    // What a page sends as it loads is not what the script was after.
    write: action.about ? undefined : pattern(caused.find(({ method }) => method !== "GET")),
    read: pattern(caused.findLast(({ method, cause }) => method === "GET" && cause?.timer !== "timeout")),
  };
}

/** @param next The first call after the pause, if there is one. */
export function waitsFor({ write, read, url }: Pause, next: TracedCall | undefined): string {
  const isHasty = next?.effect !== "asserts" && WAITS_FOR_NOTHING.test(next?.member ?? "");
  const response = url ? undefined : write ?? (isHasty ? read : undefined);
  return [
    response && `await tab.waitForResponse(${response});`,
    url && `await tab.waitForUrl(${url});`,
  ].filter(Boolean).join("\n");
}
