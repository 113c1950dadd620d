import assert from "node:assert/strict";
import { body, counter, echo, html, text } from "../support/routes.ts";
import { conformance } from "./suite.ts";

const stream = (content) => body(content, "text/event-stream");
const offered = (disposition) => text("x", { headers: { "content-disposition": disposition } });

/** @param links Each one's `download`, its `href`, and the name that it gets. Chromium starts only ten a second. */
function downloads(name, links) {
  return {
    name,
    page: "<a>Save</a>",
    routes: {
      "a%20b%2Fc.php": body("x", "text/csv"),
      quoted: offered('attachment; filename="a;\\"b\\".txt"'),
      encoded: offered(`attachment; filename="plain.txt"; filename*=UTF-8''gr%C3%B6%C3%9Fe%2F1.txt`),
    },
    spec: `await tab.goto("{{here}}");
      const names = [];
      for (const [download, href] of ${JSON.stringify(links)}) {
        await tab.evaluate((link) => void Object.assign(document.querySelector("a"), link), { download, href });
        names.push((await Promise.all([tab.waitForDownload(), tab.click("a")]))[0].suggestedFilename());
      }
      return names;`,
    value: (names) => assert.deepEqual(names, links.map(([, , name]) => name)),
  };
}

const asksFirst = `<input><a href=next>Link</a><form action=next method=post><button id=send>Send</button></form>
  <button id=script onclick="location.href = 'other'">Script</button>
  <script>addEventListener("beforeunload", (event) => { log.push("asked"); event.preventDefault(); })</script>`;

conformance("transfers", [
  {
    name: "a route sees every kind of request body, and can pass it on with other headers",
    page: `<script>
      const form = new FormData();
      form.append("note", "a\\nb");
      form.append("file", new Blob(["abc"], { type: "text/csv" }), 'a"b.csv');
      const bodies = ["é", new URLSearchParams("a=1 2"), new Blob(["blob"]), new Uint8Array([104, 105]), form];
      const xhr = (body) => new Promise((resolve) => {
        const request = new XMLHttpRequest();
        request.open("POST", "read");
        request.onload = () => resolve(request.response);
        request.send(body);
      });
      const post = (body) => fetch("read", { method: "POST", body }).then((r) => r.text());
      const sendAll = async () => [
        await Promise.all(bodies.map(post)),
        await Promise.all([...bodies, new DOMParser().parseFromString("<a/>", "text/xml")].map(xhr)),
        await (await fetch(new Request("read", { method: "POST", body: form }).clone())).text(),
      ];
    </script>`,
    routes: {
      async read(request) {
        if (!request.headers.get("content-type")?.startsWith("multipart")) return text(await request.text())();
        return text(`${await (await request.formData()).get("file").text()} ${request.headers.get("x-added")}`)();
      },
    },
    spec: async ({ tab, page }) => {
      await page.route("**/read", (route, request) => {
        const boundary = request.headers()["content-type"]?.split("boundary=")[1];
        return route.fulfill({ body: boundary ? request.postData().replaceAll(boundary, "B") : request.postData() });
      });
      const seen = await tab.evaluate("sendAll()");
      await page.route(
        "**/read",
        (route, request) => route.continue({ headers: { ...request.headers(), "x-added": "y" } }),
      );
      return [seen, await tab.evaluate("sendAll()")];
    },
    value: [
      '--B\r\nContent-Disposition: form-data; name="note"\r\n\r\na\r\nb\r\n' +
      '--B\r\nContent-Disposition: form-data; name="file"; filename="a%22b.csv"\r\nContent-Type: text/csv\r\n\r\nabc\r\n--B--\r\n',
      "abc y",
    ].map((form) => [["é", "a=1+2", "blob", "hi", form], ["é", "a=1+2", "blob", "hi", form, "<a/>"], form]),
  },
  {
    name: "a route's redirect is followed, kept opaque or refused, as the page asks",
    page: "",
    routes: { echo },
    spec: async ({ tab, page }) => {
      await page.route(
        /to-30\d$/,
        (route, request) => route.fulfill({ status: Number(request.url().slice(-3)), headers: { location: "echo" } }),
      );
      return await tab.evaluate(async () => {
        const describe = async (response) => {
          const { redirected, type, status, url } = response.clone();
          return [redirected, type, status, url.split("/").pop(), status && (await response.json()).body];
        };
        const call = (url, init) => fetch(url, init).then(describe, (error) => error.name);
        return [
          await call("to-302", { method: "POST", body: "lost" }),
          await call("to-307", { method: "POST", body: "kept" }),
          await call("to-302", { redirect: "manual" }),
          await call("to-302", { redirect: "error" }),
        ];
      });
    },
    value: [[true, "basic", 200, "echo", ""], [true, "basic", 200, "echo", "kept"], [
      false,
      "opaqueredirect",
      0,
      "to-302",
      0,
    ], "TypeError"],
  },
  {
    name: "an event stream that ends has its body, by EventSource and by fetch",
    page: `<button id=source onclick="const s = new EventSource('events'); s.onerror = () => s.close()">Listen</button>
      <button id=call onclick="fetch('events').then((r) => r.text())">Fetch</button>`,
    routes: { events: stream(": hello\ndata: one\n\ndata:two\n\n") },
    spec: async ({ tab }) => {
      const bodyAfter = async (selector) =>
        (await Promise.all([tab.waitForResponse("/events"), tab.click(selector)]))[0].text();
      return [await bodyAfter("#source"), await bodyAfter("#call")];
    },
    value: Array(2).fill(": hello\ndata: one\n\ndata:two\n\n"),
  },
  {
    name: "an EventSource parses, reconnects with its last id, stops when refused, and can be routed",
    page: `<script>
      const listen = (url) => new Promise((resolve) => {
        const [source, seen] = [new EventSource(url), []];
        source.onopen = () => seen.push("open");
        source.onmessage = ({ data, lastEventId }) => seen.push(data + "#" + lastEventId);
        source.addEventListener("price", ({ data }) => seen.push("price " + data));
        source.onerror = () => source.readyState === source.CLOSED && resolve([source instanceof EventSource, ...seen]);
      });
    </script>`,
    routes: {
      events: (request) =>
        request.headers.get("last-event-id") === "7"
          ? new Response(null, { status: 204 })
          : stream("retry: 10\r\ndata: a\rdata\r\n\r\nevent: price\nid: 7\ndata:  3\n\ndata: b\n\ndata: unfinished")(),
    },
    spec: async ({ tab, page }) => {
      const real = await tab.evaluate("listen('events')");
      await page.route(
        "**/stub",
        (route) => route.fulfill({ contentType: "text/event-stream", body: "retry: 10\ndata: s\n\n" }),
        { times: 1 },
      );
      return [real, await tab.evaluate("listen('stub')")];
    },
    value: [[true, "open", "a\n#", "price  3", "b#7"], [true, "open", "s#"]],
  },
  {
    name: "a dismissed beforeunload dialog keeps the page, and an accepted one leaves it",
    page: asksFirst,
    routes: () => ({ next: counter(), other: "Other" }),
    spec: async ({ tab, here, failure, log }) => {
      await tab.type("input", "draft");
      await tab.setDialogPolicy("dismiss");
      for (const [i, selector] of ["a", "#send", "#script"].entries()) {
        await tab.click(selector);
        await tab.waitForFunction(`log.length > ${i}`);
      }
      await failure(tab.goto(`${here}next`));
      const kept = [await tab.evaluate("document.querySelector('input').value"), (await log()).length];
      await tab.setDialogPolicy("accept");
      await tab.click("a");
      await tab.waitForUrl(/next$/);
      return [kept, await tab.evaluate("fetch('next').then((r) => r.json())")];
    },
    value: [["draft", 4], 2],
    check: ({ dialogs }) =>
      assert.deepEqual(
        dialogs.map(({ type, accepted }) => [type, accepted]),
        [false, false, false, false, true].map((accepted) => ["beforeunload", accepted]),
      ),
  },
  {
    name: "a 401 that asks for a password is a page, and an answer to fetch",
    page: "",
    routes: {
      private: html("<title>Denied</title>", { status: 401, headers: { "www-authenticate": 'Basic realm="r"' } }),
    },
    spec: async ({ tab, here }) => {
      const status = await tab.evaluate("fetch('private').then((r) => r.status)");
      await tab.goto(`${here}private`);
      return [status, await tab.title()];
    },
    value: [401, "Denied"],
  },
  downloads("a download's name has no character that a file's cannot have", [
    ["2031/02 report.txt", "data:text/plain,x", "2031_02 report.txt"],
    ['a\\b:c*d?e"f<g>h|i~j\t\u202ek.txt', "data:text/plain,x", "a_b_c_d_e_f_g_h_i~j__k.txt"],
    ["../.env. ", "data:application/octet-stream,x", "_.env._"],
    [" ~größe.txt~", "data:text/plain,x", "_~größe.txt_"],
    ["end.txt..", "data:text/plain,x", "end.txt"],
    ["mine.txt", "quoted", "a;_b_.txt"],
    ["", "encoded", "größe_1.txt"],
  ]),
  downloads("a download's name gets the extension of its type, unless it has one", [
    ["notes", "data:text/plain,x", "notes.txt"],
    ["photo", "data:image/png,x", "photo.png"],
    ["kept.dat", "data:image/png,x", "kept.dat"],
    ["table", "data:text/csv,x", "table.csv"],
    ["", "data:application/json,1", "download.json"],
    ["", "a%20b%2Fc.php", "a b_c.php"],
  ]),
]);
