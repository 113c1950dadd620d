/** The pages that the built-in operations work on. */

const FORM = `<label>Name <input id="name"></label>
<button id="count" onclick="this.dataset.clicks++" data-clicks="0">Count</button>
<button id="load" onclick="fetch('/data?turn=' + this.dataset.turn).then((response) => response.text())">Load</button>`;

const PAYLOAD_ITEMS = 500;
const ROW_LENGTH = 10;

/** About 16 KiB of JSON. */
export function payloadFor(turn: number): string {
  return JSON.stringify({
    turn,
    items: Array.from({ length: PAYLOAD_ITEMS }, (_, id) => ({ id, name: `Item number ${id}` })),
  });
}

function respond({ pathname, searchParams }: URL): Response {
  const send = (body: string, type: string) =>
    new Response(body, { headers: { "content-type": type, "cache-control": "no-store" } });
  const turn = Number(searchParams.get("turn"));
  const page = (body: string) =>
    send(
      `<!doctype html><title>Page ${turn}</title><link rel="icon" href="data:,">${body}`,
      "text/html; charset=utf-8",
    );
  if (pathname === "/form") return page(FORM);
  if (pathname === "/data") return send(payloadFor(turn), "application/json");
  const length = Number(/^\/links\/(\d{1,5})$/.exec(pathname)?.[1]);
  if (length) {
    return page(Array.from({ length }, (_, i) => `${i % ROW_LENGTH ? "" : "<p>"}<a href="#">Item ${i}</a> `).join(""));
  }
  return new Response("Not found", { status: 404 });
}

export function servePages(): { origin: string } & AsyncDisposable {
  const stop = new AbortController();
  const options = { hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} };
  const server = Deno.serve(options, (request) => respond(new URL(request.url)));
  return {
    origin: `http://127.0.0.1:${server.addr.port}`,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}
