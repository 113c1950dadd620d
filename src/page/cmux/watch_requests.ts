/** Records fetch, XHR and what else can be known of a frame's traffic, without changing what the page sees. */
import { LIMITS } from "../../base/limits.ts";
import type { Reporter, XhrCall } from "./hub.ts";
import { newId } from "./mailbox.ts";
import { apply, construct, intercept, listen, quietly } from "./natives.ts";
import { readAll, tapped, TOO_LARGE } from "./received_body.ts";
import { bodyOfRequest, bodyOfXhr, makeRequest, rememberForms, type SentBody } from "./sent_body.ts";
import type { Arrived, Headers } from "./wire.ts";

/** A page that navigates as soon as it has the headers would cut our copy off, so its response waits this long for it. */
const HEAD_START_MS = 25;
/** What is logged as the page leaves for another site can be lost. So a whole body may wait this long for the driver. */
const HANDOVER_MS = 400;

const Native = {
  Error,
  Request,
  Response,
  Uint8Array,
  Promise,
  TextDecoder,
  TextEncoder,
  URL,
  setTimeout,
  parse: JSON.parse,
};
const { clone: cloneResponse } = Response.prototype;

function headersOf({ headers }: Request | Response): Headers {
  const all: Headers = {};
  headers.forEach((value, name) => all[name] = value);
  return all;
}

function begin(
  { frame, post }: Reporter,
  kind: string,
  method: string,
  url: string,
  headers: Headers,
  sent?: SentBody,
): string {
  const id = newId();
  const stack = quietly(() => `${new Native.Error().stack}`.replace(/\n +at async .*/g, ""));
  post({
    type: "request",
    id,
    frame,
    method,
    url: url.split("#")[0]!,
    kind,
    headers,
    stack,
    ...sent && { body: "follows" },
  });
  sent?.bytes.then(
    (buffer) =>
      post({
        type: "requestBody",
        id,
        body: buffer.byteLength > LIMITS.bodyBytes ? TOO_LARGE : { bytes: new Native.Uint8Array(buffer) },
      }),
    (error) => post({ type: "requestBody", id, body: { missing: "lost", reason: `${error}` } }),
  );
  return id;
}

function isRemote(url: string): boolean {
  return /^https?:/.test(url);
}

function watchFetch(reporter: Reporter): void {
  const { post } = reporter;
  async function follow(id: string, answer: Promise<Response>): Promise<Response> {
    let response: Response;
    try {
      response = await answer;
    } catch (error) {
      post({ type: "body", id, body: { missing: "failed", reason: `${error}` } });
      throw error;
    }
    const { url, status, statusText } = response;
    const headers = quietly(() => headersOf(response)) ?? {};
    post({ type: "response", id, url, status, statusText, headers });
    if (!status) post({ type: "body", id, body: { missing: "lost", reason: "pages cannot read an opaque response" } });
    if (!status) return response;
    if (response.body && headers["content-type"]?.includes("event-stream")) {
      return tapped(response, (body) => post({ type: "body", id, body }));
    }
    await new Native.Promise<void>(async (resolve) => {
      let isWhole = false;
      apply(Native.setTimeout, self, [() => isWhole || headers["content-length"] || resolve(), HEAD_START_MS]);
      apply(Native.setTimeout, self, [resolve, HANDOVER_MS]);
      post({ type: "body", id, body: await readAll(apply(cloneResponse, response, [])) });
      isWhole = true;
      reporter.whenHeard(resolve);
    });
    return response;
  }
  const { fetch } = self;
  const send = (request: Request) => apply(fetch, self, [request]) as Promise<Response>;
  function record(request: Request, kind: string, hasBody = false): Promise<Response> {
    const { method, url } = request;
    const id = isRemote(url) &&
      quietly(() =>
        begin(reporter, kind, method, url, headersOf(request), hasBody ? bodyOfRequest(request) : undefined)
      );
    if (!id) return send(request);
    return follow(id, reporter.detour?.holds(url) ? reporter.detour.fetch(id, request, send) : send(request));
  }
  reporter.send = record;
  rememberForms();
  intercept(self, "fetch", (proceed, args) => {
    const request = quietly(() => makeRequest(args));
    if (!request) return proceed();
    const hasBody = (args[1] as RequestInit | undefined)?.body != null ||
      (args[0] instanceof Native.Request && !/^(GET|HEAD)$/.test(request.method));
    return record(request, "fetch", hasBody);
  });
}

/** Text has been decoded, so its bytes are known only if that can be undone. */
function bytesOfText(text: string, xhr: XMLHttpRequest): Arrived {
  const charset = /charset="?([\w-]+)/i.exec(xhr.getResponseHeader("content-type") ?? "")?.[1] ?? "utf-8";
  if (text.includes("\ufffd") || (!/^utf-?8$/i.test(charset) && /[^\0-\x7f]/.test(text))) {
    return { missing: "lost", reason: "the page read it as text that is not UTF-8" };
  }
  const bytes = new Native.TextEncoder().encode(text);
  const hadMark = !xhr.getResponseHeader("content-encoding") &&
    Number(xhr.getResponseHeader("content-length")) === bytes.length + 3;
  return { bytes: hadMark ? new Native.TextEncoder().encode(`\ufeff${text}`) : bytes };
}

function watchXhr(reporter: Reporter): void {
  const { post } = reporter;
  const { prototype } = XMLHttpRequest;
  const calls = new WeakMap<XMLHttpRequest, XhrCall>();
  const [type, response] = [
    Object.getOwnPropertyDescriptor(prototype, "responseType")!,
    Object.getOwnPropertyDescriptor(prototype, "response")!,
  ];
  const rawResponse = (xhr: XMLHttpRequest): unknown => apply(response.get!, xhr, []);

  // A json response keeps no bytes. So it is fetched as bytes, and parsed here as the browser would.
  const asJson = new WeakMap<XMLHttpRequest, { source?: unknown; value?: unknown }>();
  intercept(type, "set", (proceed, args, xhr) => {
    proceed(args[0] === "json" ? ["arraybuffer"] : args);
    if (args[0] === "json") asJson.set(xhr as XMLHttpRequest, {});
    else if (apply(type.get!, xhr, []) !== "json") asJson.delete(xhr as XMLHttpRequest);
  });
  Object.defineProperty(prototype, "responseType", {
    ...type,
    get() {
      return asJson.has(this) ? "json" : apply(type.get!, this, []);
    },
  });
  Object.defineProperty(prototype, "response", {
    ...response,
    get() {
      const [source, parsed] = [rawResponse(this), asJson.get(this)];
      if (!parsed || !source) return source;
      if (parsed.source !== source) {
        parsed.value = quietly(() => Native.parse(new Native.TextDecoder().decode(source as ArrayBuffer))) ?? null;
      }
      parsed.source = source;
      return parsed.value;
    },
  });

  function report(xhr: XMLHttpRequest): void {
    const call = calls.get(xhr);
    const id = call?.id;
    if (!id || xhr.readyState < 2) return;
    if (xhr.status && !call.hasResponded) {
      call.hasResponded = true;
      const headers: Headers = {};
      xhr.getAllResponseHeaders().replace(
        /^([^:]+): (.*)$/gm,
        (_, name, value) => headers[name.trim().toLowerCase()] = value,
      );
      post({ type: "response", id, url: xhr.responseURL, status: xhr.status, statusText: xhr.statusText, headers });
    }
    if (xhr.readyState < 4) return;
    call.id = undefined;
    const value = rawResponse(xhr);
    const finish = (body: Arrived) => post({ type: "body", id, body });
    if (!xhr.status) {
      const reason = call.isAborted ? "the page aborted it" : "the request failed";
      finish({ missing: call.hasResponded ? "incomplete" : "failed", reason });
    } else if (typeof value === "string") finish(bytesOfText(value, xhr));
    else if (xhr.responseType === "document") finish({ missing: "lost", reason: "the page read it as a document" });
    else readAll(new Native.Response(value as Blob)).then(finish);
  }
  const onChange = (event: Event) => quietly(() => report(event.target as XMLHttpRequest));

  intercept(prototype, "open", (proceed, args, xhr) => {
    quietly(() => {
      // The page's own handler may come before ours, and use the object again.
      report(xhr);
      const earlier = calls.get(xhr);
      const id = earlier?.id;
      if (earlier) earlier.isReplaced = true;
      reporter.detour?.reset(xhr);
      if (id) post({ type: "body", id, body: { missing: "incomplete", reason: "the page dropped the request" } });
      calls.set(xhr, {
        method: `${args[0]}`.toUpperCase(),
        url: new Native.URL(`${args[1]}`, document.baseURI).href,
        headers: {},
        isBlocking: args.length > 2 && !args[2],
        adopt: (id) => calls.get(xhr)!.id = id,
      });
      listen(xhr, "readystatechange", onChange);
    });
    return proceed();
  });
  intercept(prototype, "abort", (proceed, _args, xhr) => {
    quietly(() => calls.get(xhr)!.isAborted = true);
    return proceed();
  });
  intercept(prototype, "setRequestHeader", (proceed, args, xhr) => {
    proceed();
    quietly(() => calls.get(xhr)!.headers[`${args[0]}`.toLowerCase()] = `${args[1]}`);
  });
  intercept(prototype, "send", (proceed, args, xhr) => {
    const begun = quietly(() => {
      const call = calls.get(xhr)!;
      if (call.id || xhr.readyState !== 1 || !isRemote(call.url)) return;
      const sent = args[0] == null || /^(GET|HEAD)$/.test(call.method) ? undefined : bodyOfXhr(args[0]);
      // A form's type, with the boundary that our copy of it has.
      const implied = sent?.type ? { "content-type": sent.type } : undefined;
      call.id = begin(reporter, "xhr", call.method, call.url, { ...implied, ...call.headers }, sent);
      return call;
    });
    return begun && reporter.detour?.holds(begun.url) ? reporter.detour.xhr(xhr, begun, proceed) : proceed();
  });
}

export function watchRequests(reporter: Reporter): void {
  watchFetch(reporter);
  watchXhr(reporter);
  const { timeOrigin } = performance;
  const report = (entries: PerformanceEntry[]) => {
    for (
      const { name: url, initiatorType: kind, responseStatus, startTime } of entries as PerformanceResourceTiming[]
    ) {
      if (/^(fetch|xmlhttprequest|i?frame)$/.test(kind) || !isRemote(url)) continue;
      reporter.post({ type: "resource", url, kind, status: responseStatus ?? 0, at: timeOrigin + startTime });
    }
  };
  const observer = new PerformanceObserver((list) => quietly(() => report(list.getEntries())));
  observer.observe({ type: "resource" });
  reporter.beforeRead(() => report(observer.takeRecords()));

  self.WebSocket = new Proxy(WebSocket, {
    construct(target, args, newTarget) {
      const socket = construct(target, args, newTarget) as WebSocket;
      reporter.post({ type: "connection", url: socket.url });
      return socket;
    },
  });
}
