/** The bytes of what a page sends. WebKit does not let it read a form that holds a file, so forms are encoded here. */
import { apply, construct, intercept } from "./natives.ts";

const Native = { Blob, FormData, Request, Response, Document, XMLSerializer };
const { clone } = Request.prototype;
/** The forms that requests were made with. */
const forms = new WeakMap<object, [string, FormDataEntryValue][]>();

export interface SentBody {
  /** The content type that goes with it, unless the page has set one. */
  type?: string;
  bytes: Promise<ArrayBuffer>;
}

function encodeForm(entries: [string, FormDataEntryValue][], type: string): Promise<ArrayBuffer> {
  const boundary = `--${type.split("boundary=")[1]}`;
  const withCrLf = (text: string) => text.replace(/\r\n?|\n/g, "\r\n");
  const quoted = (text: string) => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = entries.flatMap(([name, value]) => [
    `${boundary}\r\nContent-Disposition: form-data; name=${quoted(withCrLf(name))}`,
    ...typeof value === "string" ? [`\r\n\r\n${withCrLf(value)}`] : [
      `; filename=${quoted(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}\r\n\r\n`,
      value,
    ],
    "\r\n",
  ]);
  return new Native.Blob([...parts, `${boundary}--\r\n`]).arrayBuffer();
}

function read(carrier: Request | Response, entries: [string, FormDataEntryValue][] | undefined): SentBody {
  const type = carrier.headers.get("content-type") ?? undefined;
  return {
    type,
    bytes: carrier.arrayBuffer().catch((error) => entries && type ? encodeForm(entries, type) : Promise.reject(error)),
  };
}

/** Makes a request as `new Request()` does, and remembers its form. */
export function makeRequest(args: unknown[], as: typeof Request = Native.Request): Request {
  const request = construct(Native.Request, args, as) as Request;
  const body = (args[1] as RequestInit | undefined)?.body;
  const entries = body instanceof Native.FormData ? [...body] : body == null && forms.get(args[0] as object);
  if (entries) forms.set(request, entries);
  return request;
}

export function rememberForms(): void {
  const standIn: typeof Request = new Proxy(Request, {
    construct: (target, args, as) => makeRequest(args, as === standIn ? target : as as typeof Request),
  });
  self.Request = Request.prototype.constructor = standIn;
  intercept(Request.prototype, "clone", (proceed, _, request) => {
    const copy = proceed() as Request;
    if (forms.has(request)) forms.set(copy, forms.get(request)!);
    return copy;
  });
}

export function bodyOfRequest(request: Request): SentBody {
  return read(apply(clone, request, []), forms.get(request));
}

/** @param body As given to `XMLHttpRequest.send()`. */
export function bodyOfXhr(body: unknown): SentBody {
  if (!(body instanceof Native.Document)) {
    return read(new Native.Response(body as BodyInit), body instanceof Native.FormData ? [...body] : undefined);
  }
  const isHtml = body.contentType === "text/html";
  const markup = Array.from(
    body.childNodes,
    (node) =>
      isHtml && node === body.documentElement
        ? body.documentElement.outerHTML
        : new Native.XMLSerializer().serializeToString(node),
  );
  const type = `${isHtml ? "text/html" : "application/xml"};charset=UTF-8`;
  return { type, bytes: new Native.Blob(markup).arrayBuffer() };
}
