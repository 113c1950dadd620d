/** An application with every way of remembering a visitor, on two origins of one host and on another host. */
import { startServer } from "../support/server.ts";

const reply = (type, body, headers = {}, status = 200) =>
  new Response(body, { status, headers: { "content-type": type, ...headers } });
const page = (body, headers) => () => reply("text/html", `<!doctype html>${body}`, headers);
const script = (body) => () => reply("text/javascript", body);
const FOR_A_DAY = { "cache-control": "max-age=86400" };

const APP = `<style>#box:hover { color: red } a:visited { color: green }</style>
<link rel="stylesheet" href="/lasting.css"><script src="/lasting.js"></script><img src="/lasting.svg">
<div id="box" style="height: 300px" draggable="true">Box</div>
<textarea id="text">Some text</textarea><button id="button">Button</button><a id="link" href="/other">Link</a>
<div style="height: 3000px"></div>`;

const BUSY_WORKER = `
  const file = await (await navigator.storage.getDirectory()).getFileHandle("busy", { create: true });
  const handle = await file.createSyncAccessHandle();
  navigator.locks.request("busy", () => {
    postMessage("started");
    while (true) handle.write(new Uint8Array(1), { at: 0 });
  });`;
const WRITING_WORKER = `
  for (let n = 0;; n++) {
    await (await caches.open("written" + n % 5)).put("/x", new Response("x"));
    indexedDB.open("written" + n % 5);
    postMessage(n);
  }`;

function routes() {
  /** Since the latest probe began. */
  let asked = [];
  let released = Promise.withResolvers();
  const noted = (handler) => (request) => {
    const { headers, method, url } = request;
    const told = ["cookie", "authorization", "if-none-match", "referer", "x-soil", "device-memory"];
    asked.push([method, new URL(url).pathname, ...told.filter((name) => headers.has(name))].join(" "));
    return handler(request);
  };
  const cors = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
  return {
    "/app": noted(page(APP, { etag: '"app"' })),
    "/other": page("Other"),
    "/lasting.css": noted(() => reply("text/css", "p { color: blue }", FOR_A_DAY)),
    "/lasting.js": noted(() => reply("text/javascript", "self.loads = (self.loads ?? 0) + 1", FOR_A_DAY)),
    "/lasting.svg": noted(() => reply("image/svg+xml", '<svg xmlns="http://www.w3.org/2000/svg"/>', FOR_A_DAY)),
    "/lasting.json": noted(() => reply("application/json", "{}", FOR_A_DAY)),
    "/moved": noted(() => reply("text/plain", "", { location: "/lasting.json" }, 301)),
    "/cors": noted(() => reply("text/plain", "", { ...cors, "access-control-max-age": "600" })),
    "/private": noted(({ headers }) =>
      headers.has("authorization")
        ? reply("text/plain", "In")
        : reply("text/plain", "Out", { "www-authenticate": 'Basic realm="r"' }, 401)
    ),
    "/sign-in": page("", { "set-cookie": "session=1; HttpOnly; Max-Age=600" }),
    "/hints": page("", { "accept-ch": "Device-Memory" }),
    "/unkeyed": page("", { "origin-agent-cluster": "?0" }),
    "/file": () => reply("text/plain", "x", { "content-disposition": "attachment; filename=x.txt" }),
    "/sw.js": script(`onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(new Response("sw"))`),
    "/shared.js": script("let count = 0; onconnect = ({ ports }) => ports[0].postMessage(++count)"),
    "/busy.js": script(BUSY_WORKER),
    "/writing.js": script(WRITING_WORKER),
    // It is answered only once the next probe has begun.
    "/late": noted(() => released.promise.then(() => reply("text/plain", "", { "set-cookie": "late=1" }))),
    "/begin"() {
      released.resolve();
      [asked, released] = [[], Promise.withResolvers()];
      return page("")();
    },
    "/asked": () => Response.json(asked.toSorted()),
  };
}

export function startSite() {
  const shared = routes();
  const servers = [startServer(shared), startServer(shared), startServer(shared, "localhost")];
  return {
    origins: Object.fromEntries(["home", "sibling", "foreign"].map((name, i) => [name, servers[i].origin])),
    [Symbol.asyncDispose]: () => Promise.all(servers.map((server) => server[Symbol.asyncDispose]())),
  };
}

/** How each spec got its tab, or why not the one before. */
export const seatings = (specs) => specs.map(({ isolation }) => isolation && (isolation.reason ?? isolation.tab));
