/** The init script that holds fetch and XHR calls until the driver has decided them. Only routes and replays need it. */
import { decodeValue } from "../../base/value_codec.ts";
import { disguise, fake } from "./disguise.ts";
import type { Hook } from "./hook_entry.ts";
import type { Detour, XhrCall } from "./hub.ts";
import { apply, listen } from "./natives.ts";
import type { RedirectMode, Release } from "./wire.ts";

type Fulfilment = Extract<Release, { kind: "fulfill" }>;
type Changes = Extract<Release, { kind: "continue" }>["changes"];

const Native = { Request, Response, Promise, TextDecoder, Blob, ProgressEvent, Event, DOMParser };
const { open, setRequestHeader } = XMLHttpRequest.prototype;
const FAKED = [
  "readyState",
  "status",
  "statusText",
  "responseURL",
  "response",
  "responseText",
  "responseXML",
  "getResponseHeader",
  "getAllResponseHeaders",
  "abort",
];

function toResponse({ url, status, statusText, headers, body, isRedirected }: Fulfilment): Response {
  const response = new Native.Response(/^(204|205|304)$/.test(`${status}`) ? null : body, {
    status,
    statusText,
    headers,
  });
  return disguise(response, { url, redirected: isRedirected, type: url.startsWith(`${origin}/`) ? "basic" : "cors" });
}

async function changed(request: Request, changes: Changes): Promise<Request> {
  if (!changes) return request;
  const { url = request.url, method = request.method, headers = request.headers } = changes;
  const { credentials, mode, redirect, signal, cache } = request;
  const body = /^(GET|HEAD)$/.test(method) ? undefined : changes.body ?? await request.arrayBuffer();
  return new Native.Request(url, { method, headers, body, credentials, mode, redirect, signal, cache });
}

async function carryOut(
  request: Request,
  release: Release,
  send: (request: Request) => Promise<Response>,
): Promise<Response> {
  if (release.kind === "abort") throw new TypeError("Failed to fetch");
  if (release.kind === "fulfill") return toResponse(release);
  if (release.kind === "opaque") return disguise(Native.Response.error(), { url: request.url, type: "opaqueredirect" });
  const response = await send(await changed(request, release.changes));
  return release.isRedirected ? disguise(response, { redirected: true }) : response;
}

function responseOf(xhr: XMLHttpRequest, { body, headers }: Fulfilment): Record<string, unknown> {
  const type = headers["content-type"] ?? "";
  const text = new Native.TextDecoder(/charset="?([\w-]+)/i.exec(type)?.[1]).decode(body);
  const parse = () => new Native.DOMParser().parseFromString(text, type.includes("html") ? "text/html" : "text/xml");
  switch (xhr.responseType) {
    case "arraybuffer":
      return { response: body.buffer };
    case "blob":
      return { response: new Native.Blob([body], { type }) };
    case "document":
      return { response: parse(), responseXML: parse() };
    case "json":
      try {
        return { response: JSON.parse(text) };
      } catch {
        return { response: null };
      }
    default:
      return { response: text, responseText: text, responseXML: type.includes("xml") ? parse() : null };
  }
}

function advance(xhr: XMLHttpRequest, readyState: number): void {
  fake(xhr, { readyState });
  xhr.dispatchEvent(new Native.Event("readystatechange"));
}

function signal(xhr: XMLHttpRequest, type: string, size = 0): void {
  xhr.dispatchEvent(new Native.ProgressEvent(type, { lengthComputable: size > 0, loaded: size, total: size }));
}

function end(xhr: XMLHttpRequest, how: "load" | "error" | "abort" | "timeout", size = 0): void {
  advance(xhr, 4);
  signal(xhr, how, size);
  signal(xhr, "loadend", size);
}

function fulfil(xhr: XMLHttpRequest, fulfilment: Fulfilment): void {
  const { url, status, statusText, headers, body } = fulfilment;
  fake(xhr, {
    status,
    statusText,
    responseURL: url,
    getResponseHeader: (name: string) => headers[name.toLowerCase()] ?? null,
    getAllResponseHeaders: () => Object.keys(headers).sort().map((name) => `${name}: ${headers[name]}\r\n`).join(""),
  });
  signal(xhr, "loadstart");
  advance(xhr, 2);
  fake(xhr, responseOf(xhr, fulfilment));
  advance(xhr, 3);
  signal(xhr, "progress", body.length);
  end(xhr, "load", body.length);
}

function resend(xhr: XMLHttpRequest, call: XhrCall, changes: Changes, send: (args?: unknown[]) => unknown): void {
  if (!changes) return void send();
  const { method = call.method, url = call.url, headers = call.headers, body } = changes;
  const { id } = call;
  // Opening it again counts as a new call, which must keep the old one's place in the log.
  call.id = undefined;
  apply(open, xhr, [method, url]);
  for (const name in headers) apply(setRequestHeader, xhr, [name, headers[name]]);
  call.adopt(id!);
  send(body && [body]);
}

/** @param servedOrigin Our own server decides the requests to it. */
export default function install({ hub, reporter }: Hook, servedOrigin: string | null): void {
  if (hub && self === top) hub.unheld = `${servedOrigin}/`;
  if (!hub || reporter.detour) return;
  const waiting = hub.held;
  if (self === top) hub.release = (id, encoded) => waiting[id]?.(decodeValue(encoded) as Release);
  const hold = (
    id: string,
    isBlocking: boolean,
    onRelease: (release: Release) => void,
    redirect: RedirectMode = "follow",
  ) => {
    waiting[id] = (release) => {
      delete waiting[id];
      onRelease(release);
    };
    reporter.post({ type: "held", id, isBlocking, redirect });
  };

  reporter.detour = {
    holds: (url) => hub.unheld !== undefined && !url.startsWith(hub.unheld),
    fetch: (id, request, send) =>
      new Native.Promise((resolve, reject) => {
        if (request.signal.aborted) return reject(request.signal.reason);
        listen(request.signal, "abort", () => reject(request.signal.reason));
        hold(id, false, (release) => carryOut(request, release, send).then(resolve, reject), request.redirect);
      }),
    reset(xhr) {
      for (const name of FAKED) Reflect.deleteProperty(xhr, name);
    },
    xhr(xhr, call, send) {
      const id = call.id!;
      if (call.isBlocking) {
        hold(id, true, () => {});
        throw new DOMException("A synchronous request cannot be held", "NetworkError");
      }
      const giveUp = (how: "abort" | "timeout") => delete waiting[id] && end(xhr, how);
      const timer = xhr.timeout ? setTimeout(() => id in waiting && giveUp("timeout"), xhr.timeout) : undefined;
      fake(xhr, { abort: () => void (id in waiting && giveUp("abort")) });
      hold(id, false, (release) => {
        clearTimeout(timer);
        // The page has opened it for another request since.
        if (call.isReplaced) return;
        Reflect.deleteProperty(xhr, "abort");
        if (release.kind === "continue") resend(xhr, call, release.changes, send);
        else if (release.kind === "fulfill") fulfil(xhr, release);
        else end(xhr, "error");
      });
    },
  } satisfies Detour;
}
