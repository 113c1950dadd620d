/** Handlers for `startServer`. */
const encode = (text) => new TextEncoder().encode(text);

export function body(content, type, { status = 200, headers = {} } = {}) {
  return () =>
    new Response(content, { status, headers: { "content-type": type, "cache-control": "no-store", ...headers } });
}

export const text = (content, init) => body(content, "text/plain; charset=utf-8", init);
export const html = (content, init) => body(content, "text/html; charset=utf-8", init);
export const script = (content) => body(content, "text/javascript");
export const json = (value, init) => body(JSON.stringify(value), "application/json", init);

export function redirect(location, status = 302) {
  return () => new Response(null, { status, headers: { location } });
}

export function attachment(filename, content) {
  const headers = { "content-disposition": `attachment; filename="${filename}"` };
  return body(content, "application/octet-stream", { headers });
}

/** Answers with what it was sent. */
export async function echo(request) {
  return json({ method: request.method, body: await request.text(), cookie: request.headers.get("cookie") })();
}

/** Answers 1, 2, 3 and so on. */
export function counter() {
  let count = 0;
  return () => json(++count)();
}

/** Lets any origin call `handler`, answering preflights with 204. */
export function cors(handler) {
  return async (request) => {
    const response = request.method === "OPTIONS" ? new Response(null, { status: 204 }) : await handler(request);
    for (const name of ["origin", "methods", "headers"]) response.headers.set(`access-control-allow-${name}`, "*");
    return response;
  };
}

export function slow(handler, delayMs = 300) {
  return async (request) => {
    await new Promise((resolve) => setTimeout(resolve, delayMs));
    return handler(request);
  };
}

/** Never answers. */
export const silence = () => new Promise(() => {});

/** Sends `first` and then keeps the response open. */
export function endless(first, type) {
  return () => body(new ReadableStream({ start: (stream) => stream.enqueue(encode(first)) }), type)();
}

/** Holds `handler`'s answers until `open`, itself a handler, is called. `reached` tells of the first request. */
export function gate(handler = text("through")) {
  const reached = Promise.withResolvers();
  const opened = Promise.withResolvers();
  return {
    reached: reached.promise,
    async hold(request) {
      reached.resolve();
      await opened.promise;
      return handler(request);
    },
    open() {
      opened.resolve();
      return text("opened")();
    },
  };
}

/** Bytes that are not valid UTF-8. */
export const BINARY = new Uint8Array([0, 1, 127, 128, 200, 254, 255, 13, 10, 0]);
