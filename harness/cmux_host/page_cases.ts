import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { eventually } from "../support/expect.ts";
import { reserveDeadOrigin } from "../support/server.ts";
import { connect, openTab } from "./client.ts";

export const PAGE_CASES = {
  async "eval is a direct, sloppy eval whose declarations vanish"({ tab }) {
    assert.deepEqual(await tab.eval("var a = 1; with ({ b: 2 }) Promise.resolve({ list: [a, b, null] })"), {
      list: [1, 2, null],
    });
    assert.equal(await tab.eval("typeof a"), "undefined");
    assert.equal(await tab.eval("null"), null);
    assert.deepEqual(await tab.eval("undefined"), { __cmux_t: "undefined", __cmux_v: null });
    assert.match((await tab.error("eval", { script: "return 1" })).message, /SyntaxError/);
    assert.match((await tab.error("eval", { script: "throw new Error('boom')" })).message, /^Error: boom/);
    assert.equal((await tab.error("eval", { script: " " })).message, "Missing script");
  },

  async "results have no size limit, and some cannot be sent"({ host, tab, isLatest }) {
    const notANumber = await tab.send("eval", { script: "[NaN]" });
    assert.deepEqual([notANumber.error.code, "id" in notANumber], ["encode_error", false]);
    assert.equal(await tab.eval("new Date(0)"), "1970-01-01 00:00:00 +0000");
    const [text, list] = await tab.eval("['x'.repeat(1000001), Array(10001).fill(0)]");
    assert.deepEqual([text.length, list.length], [1000001, 10001]);
    for (const [script, expected] of [["new DOMRect(1, 2, 3, 4)", /"right":4/], ["var a = {}; a.a = a", /js_error/]]) {
      using other = await connect(host.socket);
      const request = { method: "browser.eval", params: { surface_id: tab.surface_id, script } };
      assert.match(await other.say(JSON.stringify(request)) ?? "closed", isLatest ? expected : /^closed$/);
    }
  },

  async "a strict CSP sends eval to the isolated world, but not wait"({ tab, serve, show }) {
    const headers = { "content-security-policy": "script-src 'nonce-n'" };
    await show(`<script nonce=n>own = 1</script><iframe src="${serve("inner", headers)}"></iframe>`, headers);
    const { value, content_world } = await tab.ok("eval", { script: "window.kept = eval('2'); typeof own" });
    assert.deepEqual([value, content_world], ["undefined", "isolated"]);
    const inFrame = "document.querySelector('iframe').contentWindow.eval('document.body.innerText')";
    assert.deepEqual(await tab.eval(`[kept, ${inFrame}]`), [2, "inner"]);
    await tab.ok("wait", { function: "own === 1 && !window.kept" });
    assert.match((await tab.error("eval", { script: "own" })).message, /isolated-world retry: ReferenceError/);
  },

  async "a script whose own error names the CSP runs twice"({ tab, show }) {
    await show("<p>");
    await tab.error("eval", { script: "document.title += 'x'; throw new Error('Unsafe-Eval')" });
    await eventually(async () => assert.equal((await tab.ok("get.title")).title, "xx"));
  },

  async "wait overlaps other connections and sees only mutations"({ host, tab, show }) {
    await show("<p>");
    using other = await connect(host.socket);
    const wait = (params) => other.send("browser.wait", { surface_id: tab.surface_id, ...params });
    const waiting = wait({ function: "(window.asked = true, document.querySelector('hr'))" });
    await tab.until("!!window.asked");
    await tab.eval("document.body.innerHTML = '<hr>'");
    assert.equal((await waiting).result.waited, true);
    const unseen = await wait({ function: "(setTimeout(() => window.set = true), window.set)", timeout_ms: "60" });
    assert.deepEqual([unseen.error.code, unseen.error.data], ["timeout", { timeout_ms: 60 }]);
    assert.equal((await wait({ load_state: "load", timeout_ms: 1 })).error.code, "timeout");
    assert.equal((await wait({ function: "1 +" })).error.code, "js_error");
  },

  async "0.64 answers navigate before the commit, and latest at it"({ tab, site, show, isLatest, engine }) {
    const before = await show("old");
    const [asked, released] = [Promise.withResolvers(), Promise.withResolvers()];
    site.routes["/held"] = () => (asked.resolve(), released.promise);
    const url = `${site.origin}/held`;
    const navigating = tab.ok("navigate", { url });
    await asked.promise;
    if (!isLatest) {
      await navigating;
      assert.equal((await tab.ok("url.get")).url, before);
      if (engine === "webkit") assert.equal(await tab.eval("document.body.innerText"), "old");
    }
    released.resolve(new Response("new", { headers: { "content-type": "text/html" } }));
    await navigating;
    if (isLatest) assert.equal((await tab.ok("url.get")).url, url);
    await tab.until(`document.body?.innerText === "new"`);
    await tab.ok("navigate", { url: `${url}#part` });
    await tab.until(`location.hash === "#part"`);
    assert.equal((await tab.error("navigate", { url, expected_url: before })).code, "stale_state");
  },

  async "back, forward and reload"({ tab, show }) {
    const [first, second] = [await show("one"), await show("two")];
    await tab.ok("back");
    await tab.until(`location.href === "${first}"`);
    await tab.ok("forward");
    await tab.until(`location.href === "${second}" && (window.mark = true)`);
    await tab.ok("reload");
    await tab.until("!window.mark");
  },

  async "a failed load shows an error page, which is about:blank to itself"({ tab, show, isLatest }) {
    using dead = await reserveDeadOrigin();
    const url = `${dead.origin}/gone`;
    assert.equal((await tab.send("navigate", { url })).error?.code, isLatest ? "navigation_failed" : undefined);
    await tab.until(`document.title === "Can't open this page"`);
    assert.deepEqual([(await tab.ok("url.get")).url, await tab.eval("location.href")], [url, "about:blank"]);
    await show(`<a href="${url}">link</a>`);
    await tab.ok("click", { selector: "a" });
    await tab.until(`document.title === "Can't open this page"`);
    assert.deepEqual([(await tab.ok("url.get")).url, await tab.eval("location.href")], [url, "about:blank"]);
  },

  async "about:blank is a web search, and plain http elsewhere loads nothing"({ tab }) {
    await tab.ok("navigate", { url: "about:blank" });
    await tab.until(`document.title === "Web search"`);
    // A loopback address, but not one on cmux's list.
    await tab.ok("navigate", { url: "http://127.0.0.2:1/" });
    assert.match((await tab.ok("url.get")).url, /search\.localhost/);
  },

  async "init scripts and styles apply now and in every later frame"({ host, serve }) {
    await using tab = await openTab(host.socket, serve("<p>"));
    await tab.until("!!document.querySelector('p')");
    assert.equal((await tab.ok("addinitscript", { content: "window.early = !document.body" })).scripts, 1);
    await tab.ok("addstyle", { css: "p { color: rgb(1, 2, 3) }" });
    assert.equal(await tab.eval("early"), false);
    await tab.ok("navigate", { url: serve(`<p>a</p><iframe src="${serve("<p>")}"></iframe>`) });
    await tab.until("early && document.readyState === 'complete' && frames[0].early");
    assert.equal((await tab.ok("get.styles", { selector: "p", property: "color" })).value, "rgb(1, 2, 3)");
  },

  async "a screenshot has the pane's size, or in latest the viewport's"({ tab, isLatest }) {
    const size = async () => {
      const { png_base64, path } = await tab.ok("screenshot");
      const png = Buffer.from(png_base64, "base64");
      assert.equal(Deno.statSync(path).size, png.length);
      return [png.readUInt32BE(16), png.readUInt32BE(20)];
    };
    assert.deepEqual(await size(), [1100, 760]);
    if (!isLatest) return assert.equal((await tab.error("viewport.set", { reset: true })).code, "not_supported");
    assert.equal((await tab.error("viewport.set", { width: 4097, height: 1 })).code, "invalid_params");
    assert.equal((await tab.ok("viewport.set", { width: 400, height: "300" })).mode, "emulated");
    assert.deepEqual([await size(), await tab.eval("innerWidth")], [[400, 300], 400]);
    assert.equal((await tab.ok("viewport.set", { reset: true })).width, 1100);
  },

  async "latest refuses the screenshot of a page that changes meanwhile"({ tab, show, isLatest }) {
    await show(`<body style="margin: 0; height: 100vh">0<script>
      const { port1, port2 } = new MessageChannel();
      (port1.onmessage = () => window.isStill || port2.postMessage(document.body.firstChild.data++))();
    </script>`);
    assert.equal((await tab.send("screenshot")).error?.code, isLatest ? "screenshot_mismatch" : undefined);
    await tab.eval("isStill = true");
    await tab.ok("screenshot");
  },

  async "latest knows httpOnly, and clears cookies only within a scope"({ tab, show, isLatest }) {
    const url = await show("<p>");
    await tab.ok("cookies.clear", { all: true });
    const cookies = [{ name: "a", httpOnly: true }, { name: "b", path: "/deep" }, {
      name: "c",
      domain: "other.localhost",
    }];
    await tab.ok("cookies.set", { cookies: cookies.map((cookie) => ({ value: "1", ...cookie })) });
    const names = async (params) =>
      (await tab.ok("cookies.get", params)).cookies.map(({ name }) => name).sort().join("");
    assert.equal(await names({ httpOnly: true }), isLatest ? "a" : "abc");
    await tab.until(`document.cookie === "${isLatest ? "" : "a=1"}"`);
    for (
      const [params, param] of isLatest ? [[{}, "all"], [{ name: " " }, "name"], [{ all: true, name: "a" }, "all"]] : []
    ) {
      const { code, data } = await tab.error("cookies.clear", params);
      assert.deepEqual([code, data], ["invalid_params", { param }]);
    }
    await tab.ok("cookies.clear", { url });
    assert.equal(await names(), isLatest ? "bc" : "");
  },

  async "cookies and storage, and a state file of both"({ host, tab, show, isLatest }) {
    const url = await show("<script>atStart = document.cookie</script>");
    await tab.ok("cookies.clear", { all: true });
    await tab.ok("cookies.set", { name: "a", value: "1" });
    const cookie = { name: "a", value: "1", domain: "127.0.0.1", path: "/", secure: false, session_only: true };
    const newer = isLatest && { httpOnly: false, hostOnly: true };
    assert.deepEqual((await tab.ok("cookies.get")).cookies, [{ ...cookie, expires: null, ...newer }]);
    await tab.ok("storage.set", { type: "session", key: "k", value: null });
    assert.deepEqual((await tab.ok("storage.get", { type: "session" })).value, { k: "" });
    const path = host.project.path("state.json");
    assert.equal((await tab.ok("state.save", { path })).cookies, 1);
    assert.equal((await tab.ok("cookies.clear", { name: "a" })).cleared, 1);
    assert.deepEqual((await tab.ok("cookies.get")).cookies, []);
    await tab.ok("storage.clear", { type: "session" });
    await show("<p>");
    await tab.ok("state.load", { path });
    if (isLatest) {
      assert.deepEqual(await tab.eval("[location.href, sessionStorage.k]"), [url, ""]);
      await tab.until(`window.atStart === "a=1"`);
    }
    await tab.until(`document.cookie === "a=1"`);
    assert.equal((await tab.error("state.load", { path: `${path}.none` })).code, "not_found");
  },

  async "a download is a navigation that succeeds"({ tab, serve }) {
    const url = serve("a,b", { "content-type": "text/csv", "content-disposition": "attachment; filename=a.csv" });
    await tab.ok("navigate", { url });
    const { download } = await tab.ok("download.wait");
    assert.deepEqual([download.type, download.filename, Deno.readTextFileSync(download.path)], [
      "saved",
      "a.csv",
      "a,b",
    ]);
    assert.deepEqual(Object.keys(download).sort(), ["download_id", "filename", "path", "type"]);
    assert.equal((await tab.error("download.wait", { timeout_ms: 1 })).code, "timeout");
  },
};
