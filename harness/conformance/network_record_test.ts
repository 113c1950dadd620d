import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { assertLike, having } from "../support/expect.ts";
import { BINARY, body, echo, endless, gate, html, json, redirect, script, silence, text } from "../support/routes.ts";
import { digestOf, responseTo, stepOf } from "../support/run_folder.ts";
import { conformance, fixture } from "./suite.ts";

const LATIN_1 = new Uint8Array([0x63, 0x61, 0x66, 0xe9]);
const WITH_BOM = new Uint8Array([0xef, 0xbb, 0xbf, 0x68, 0x69]);
const LARGE = new Uint8Array(2_000_000).map((_, index) => index * 7);
const GIF = new Uint8Array(Buffer.from("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==", "base64"));

/** A `check` that these URLs were recorded with exactly these bodies. */
function recorded(bodies) {
  return (spec, run) => {
    for (const [suffix, content] of Object.entries(bodies)) {
      const { body } = responseTo(spec, suffix);
      assert.equal(body.digest, digestOf(content), `${suffix} has the body ${JSON.stringify(body)}`);
      assert.equal(digestOf(run.blob(body)), body.digest);
    }
  };
}

conformance("network_record", [
  {
    name: "a fetch from the very start of a document is recorded with both bodies",
    page: `<script>var sent = fetch("echo", { method: "POST", body: "early" }).then((r) => r.text())</script>`,
    routes: { echo },
    spec: ({ tab }) => tab.evaluate("sent"),
    check: (spec, run) => {
      const entry = responseTo(spec, "/echo");
      assertLike(entry, having({ step: 0, method: "POST", type: "fetch", status: 200 }));
      assert.deepEqual([run.blobText(entry.requestBody), run.blobText(entry.body)], ["early", spec.value]);
      assert.equal(entry.headers["content-type"], "application/json");
    },
  },
  {
    name: "a binary request body is recorded exactly",
    page: "",
    routes: { echo },
    spec: ({ tab }) =>
      tab.evaluate(async () => (await fetch("echo", { method: "PUT", body: new Uint8Array([0, 200, 255]) })).status),
    check: (spec, run) => assert.deepEqual([...run.blob(responseTo(spec, "/echo").requestBody)], [0, 200, 255]),
  },
  {
    name: "binary, large, compressed and non-UTF-8 bodies are recorded byte for byte",
    page: "",
    routes: {
      binary: body(BINARY, "application/octet-stream"),
      large: body(LARGE, "application/octet-stream"),
      zipped: body(gzipSync("unzipped"), "text/plain", { headers: { "content-encoding": "gzip" } }),
      latin: body(LATIN_1, "text/plain; charset=iso-8859-1"),
      mislabelled: body(BINARY, "application/json"),
      bom: text(WITH_BOM),
    },
    spec: ({ tab }) =>
      tab.evaluate(() =>
        Promise.all(
          ["binary", "large", "zipped", "latin", "mislabelled", "bom"]
            .map(async (path) => (await (await fetch(path)).arrayBuffer()).byteLength),
        )
      ),
    value: [10, 2_000_000, 8, 4, 10, 5],
    check: recorded({
      "/binary": BINARY,
      "/large": LARGE,
      "/zipped": "unzipped",
      "/latin": LATIN_1,
      "/mislabelled": BINARY,
      "/bom": WITH_BOM,
    }),
  },
  {
    name: "XHR of every type is recorded, and behaves in the page as it does without us",
    page: `<script>var load = (path, type) => new Promise((resolve) => {
      const xhr = new XMLHttpRequest();
      xhr.open("GET", path);
      xhr.responseType = type;
      xhr.onreadystatechange = () => xhr.readyState === XMLHttpRequest.DONE && resolve(xhr.response);
      xhr.send();
    })</script>`,
    routes: { json: body('{ "a":  1 }', "application/json"), bytes: body(BINARY, "image/x-raw"), text: text("é") },
    spec: ({ tab }) =>
      tab.evaluate(async () => [
        await load("json", "json"),
        (await load("bytes?blob", "blob")).size,
        (await load("bytes?buffer", "arraybuffer")).byteLength,
        await load("text", ""),
        [XMLHttpRequest.DONE, new XMLHttpRequest() instanceof XMLHttpRequest, fetch.name],
      ]),
    value: [{ a: 1 }, 10, 10, "é", [4, true, "fetch"]],
    check: recorded({ "/json": '{ "a":  1 }', "?blob": BINARY, "?buffer": BINARY, "/text": "é" }),
  },
  {
    name: "the body of a document is recorded",
    page: html("<!DOCTYPE html><title>Größer</title>"),
    spec: async ({ page }) => await (await page.goto(page.url() + "?again")).text(),
    value: "<!DOCTYPE html><title>Größer</title>",
    check: recorded({ "/": "<!DOCTYPE html><title>Größer</title>" }),
  },
  {
    name: "the bodies of scripts, styles and images are recorded",
    page: `<link rel=stylesheet href=a.css><script src=a.js></script><script src=latin.js></script><img src=a.gif>`,
    routes: {
      "a.css": body("p { color: red }", "text/css"),
      "a.js": script("log.push('ran')"),
      "latin.js": body(new Uint8Array([47, 47, ...LATIN_1]), "text/javascript; charset=iso-8859-1"),
      "a.gif": body(GIF, "image/gif"),
    },
    spec: ({ log }) => log(),
    value: ["ran"],
    check: recorded({
      "a.css": "p { color: red }",
      "a.js": "log.push('ran')",
      "latin.js": new Uint8Array([47, 47, ...LATIN_1]),
      "a.gif": GIF,
    }),
  },
  {
    name: "each hop of a redirect chain is recorded, for a document and a fetch",
    routes: { a: redirect("b", 301), b: redirect("c"), c: "<h1>C</h1>", x: redirect("y", 307), y: json("end") },
    spec: async ({ tab, here }) => {
      await tab.goto(`${here}a`);
      return await tab.evaluate(async () => (await fetch("x")).json());
    },
    value: "end",
    check: (spec) =>
      assert.deepEqual(
        ["/a", "/b", "/c", "/x", "/y"].map((path) => responseTo(spec, path))
          .map(({ step, status, body }) => [step, status, body.missing ?? "body"]),
        [[0, 301, "redirect"], [0, 302, "redirect"], [0, 200, "body"], [1, 307, "redirect"], [1, 200, "body"]],
      ),
  },
  {
    name: "a request that fails is recorded without a body",
    page: "",
    spec: ({ tab, down }) => tab.evaluate((url) => fetch(url).catch((error) => error.name), `${down}/api`),
    value: "TypeError",
    check: (spec) =>
      assertLike(responseTo(spec, "/api"), having({ status: 0, body: { missing: "failed", reason: /./ } })),
  },
  {
    name: "an endless event stream reaches the page and is marked incomplete",
    page: `<script>new EventSource("events").onmessage = (event) => log.push(event.data)</script>`,
    routes: { events: endless("data: hello\n\n", "text/event-stream") },
    spec: ({ tab }) => tab.waitForFunction("log[0]"),
    value: "hello",
    check: (spec) => {
      assertLike(responseTo(spec, "/events").body, having({ missing: "incomplete", digest: undefined }));
      assert(spec.durationMs < 20_000);
    },
  },
  {
    name: "an endless fetch and a long poll are marked incomplete, and the spec ends on time",
    page: `<script>fetch("poll");
      fetch("stream").then((r) => r.body.getReader().read()).then(({ value }) => log.push(value.length))</script>`,
    routes: { poll: silence, stream: endless("first", "application/octet-stream") },
    spec: ({ tab }) => tab.waitForFunction("log[0]"),
    value: 5,
    check: (spec) => {
      for (const path of ["/poll", "/stream"]) {
        assertLike(responseTo(spec, path).body, having({ missing: "incomplete", digest: undefined }), path);
      }
      assert(spec.durationMs < 20_000);
    },
  },
  {
    name: "a service worker's answer is recorded and labelled",
    page: "",
    routes: { "worker.js": script(fixture("service_worker.js")), answer: text("from the server") },
    spec: async ({ tab }) => {
      await tab.evaluate(() => navigator.serviceWorker.register("worker.js").then(() => {}));
      await tab.waitForFunction(() => Boolean(navigator.serviceWorker.controller));
      return await tab.evaluate(async () => (await fetch("answer")).text());
    },
    value: "from the worker",
    check: (spec, run) => {
      assert.equal(responseTo(spec, "/answer").fromServiceWorker, true);
      recorded({ "/answer": "from the worker" })(spec, run);
    },
  },
  {
    name: "a response is anchored to the step in which it began, not the one in which it came",
    page: `<button onclick="window.held = fetch('held').then((r) => r.text())">Go</button>`,
    routes: () => {
      const { hold, open } = gate();
      return { held: hold, open };
    },
    spec: async ({ tab }) => {
      await tab.click("button");
      await tab.title();
      return await tab.evaluate(() => fetch("open").then(() => held));
    },
    value: "through",
    check: (spec) =>
      assert.deepEqual(
        [responseTo(spec, "/held").step, responseTo(spec, "/open").step],
        [stepOf(spec, "tab.click").index, stepOf(spec, "tab.evaluate").index],
      ),
  },
  {
    name: "what begins while no step runs has no anchor",
    page: `<script>var start = () => setInterval(() => { fetch("tick"); console.log("tick") }, 40)</script>`,
    routes: { tick: text("") },
    spec: async ({ tab }) => {
      let ticks = 0;
      const enough = Promise.withResolvers();
      tab.on("response", (response) => response.url().endsWith("/tick") && ++ticks === 8 && enough.resolve());
      await tab.evaluate("start()");
      await enough.promise;
    },
    check: (spec) => {
      const ticks = spec.responses.filter(({ url }) => url.endsWith("/tick"));
      for (const entries of [ticks, spec.console]) {
        assert(entries.some((entry) => !("step" in entry)), `All have an anchor: ${JSON.stringify(entries)}`);
        assert(entries.every(({ step }) => step !== 0));
      }
    },
  },
  {
    name: "a request sent by the last step is still recorded whole",
    page: `<button onclick="fetch('last')">Go</button>`,
    routes: { last: text("in time") },
    spec: ({ tab }) => tab.click("button"),
    check: recorded({ "/last": "in time" }),
  },
]);
