/** The server that live specs work against. It knows what each really did. */
import { once } from "node:events";
import { createServer } from "node:http";
import { PAGE } from "./shop.ts";

/** So that half of a page is still all of its markup. */
const PADDING = " ".repeat(PAGE.length * 2);

export async function startWitness() {
  const witness = {
    /** `{ name, station, token, note, receipt }` for each request. */
    visits: [],
    /** Awaited before a request is answered. `drop(isMidBody)` ends its connection instead. */
    onVisit: (_visit, _drop) => {},
  };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://witness");
    const [, name, station] = pathname.split("/");
    // The cmux driver asks with HEAD whether a page that it doubts can be reached.
    if (!station || request.method === "HEAD") return response.writeHead(station ? 200 : 404).end();
    const visit = { name, station, ...Object.fromEntries(searchParams), receipt: `receipt-${crypto.randomUUID()}.` };
    witness.visits.push(visit);
    const body = station === "page" ? PAGE + PADDING : visit.receipt;
    const head = () =>
      response.writeHead(200, { "content-type": "text/html", "content-length": body.length, connection: "close" });
    let isDropped = false;
    await witness.onVisit(visit, (isMidBody) => {
      isDropped = true;
      if (isMidBody) head().write(body.slice(0, body.length / 2), () => request.socket.destroy());
      else request.socket.destroy();
    });
    if (!isDropped) head().end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(witness, {
    origin: `http://127.0.0.1:${server.address().port}`,
    [Symbol.dispose]() {
      server.close();
      server.closeAllConnections();
    },
  });
}
