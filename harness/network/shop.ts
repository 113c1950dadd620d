import { BINARY, body, cors, endless, html, json, redirect, script, text } from "../support/routes.ts";
import { startServer } from "../support/server.ts";

/** A site with state, a redirect, a cookie, a binary file and an API on a second origin. */
export function startShop() {
  let stock = 1;
  const api = startServer({ "/rates": cors(json({ eur: 1.1 })), "/moved": cors(redirect("/rates")) }, "localhost");
  const site = startServer({
    "/": redirect("/home"),
    "/home": (request) =>
      html(`<title>Shop</title><script src="${new URL(request.url).origin}/app.js"></script><input type=password>`, {
        headers: { "set-cookie": `visit=${crypto.randomUUID()}; Path=/`, "x-request-id": crypto.randomUUID() },
      })(),
    "/app.js": script(`const api = "${api.origin}";
      const get = (url, init) => fetch(url, init).then((response) => response.text());
      const post = (url, body) => get(url, { method: "POST", body });`),
    "/stock": async (request) => {
      if (request.method === "PUT") stock = Number(await request.text());
      return json(stock)();
    },
    "/reset": () => text(`${stock = 1}`)(),
    "/echo": async (request) => json((await request.json()).name)(),
    "/login": async (request) => text(await request.text())(),
    "/wrapped": text("inner"),
    "/upload": text("stored"),
    "/bytes": body(BINARY, "application/octet-stream"),
    "/events": endless("event: price\ndata: 1\ndata: 2\n\n", "text/event-stream"),
    // The header is "日" in UTF-8, and the body is Latin-1.
    "/latin": (request) =>
      body(Uint8Array.from(`\xe9 ${new URL(request.url).origin}`, (char) => char.charCodeAt(0)), "text/plain", {
        headers: { "x-name": "\xe6\x97\xa5" },
      })(),
    "/time": text("noon"),
  });
  let stopping;
  const stop = () => stopping ??= Promise.all([site, api].map((server) => server[Symbol.asyncDispose]()));
  return { origin: site.origin, requests: site.requests, stop, [Symbol.asyncDispose]: stop };
}

export const TOUR = `
await tab.route("/old", (route) => route.continue({ url: "/echo", postData: { name: "rewritten" } }));
await tab.route("/wrapped", async (route) => route.fulfill({ body: "<" + await (await route.fetch()).text() + ">" }));
await tab.goto("/");
await tab.fill("input", "typed-in-hunter2");
return await tab.evaluate(async (token, isSwapped) => {
  const form = new FormData();
  form.set("note", "hello");
  form.set("file", new File(["abc"], "a.txt"));
  const latin = await fetch("/latin");
  const nonce = Math.random();
  const password = document.querySelector("input").value;
  return [
    document.title,
    document.cookie.split("=")[0],
    [await get("/reset"), await get("/stock"), await get("/stock", { method: "PUT", body: "7" }), await get("/stock")],
    await Promise.all(["a", "b"].map((name) => post("/echo", JSON.stringify(isSwapped ? { nonce, n: 1, name } : { name, n: 1, nonce })))),
    await get("/time?_=" + nonce),
    await post("/upload", form),
    [...new Uint8Array(await (await fetch("/bytes")).arrayBuffer())].length,
    (await post("/login", JSON.stringify({ token, password }))).includes(token),
    await get(api + "/moved", { headers: { authorization: "Bearer " + token } }),
    await post("/old", "{}"),
    await get("/wrapped"),
    await new Promise((resolve) => new EventSource("/events").addEventListener("price", ({ data }) => resolve(data))),
    [(await latin.text()).endsWith(location.origin), latin.headers.get("x-name").length],
    await new Promise((resolve) => {
      const xhr = Object.assign(new XMLHttpRequest(), { onloadend: () => resolve(xhr.responseText) });
      xhr.open("POST", "/upload");
      xhr.send(form);
    }),
  ];
}, secret("TOKEN"), !!params.swap);
`;

export const TOUR_VALUE = [
  "Shop",
  "visit",
  ["1", "1", "7", "7"],
  ['"a"', '"b"'],
  "noon",
  "stored",
  10,
  true,
  '{"eur":1.1}',
  '"rewritten"',
  "<inner>",
  "1\n2",
  [true, 3],
  "stored",
];
