import assert from "node:assert/strict";
import sharp from "sharp";
import { startWebKit } from "../../src/cmux_host/webkit/mod.ts";
import { openPage, openWatched, serveSite } from "./engine_page.ts";

Deno.test("the WebKit engine", async (t) => {
  await using site = serveSite();
  await using engine = await startWebKit();
  await using page = await openPage(engine);
  await using other = await openWatched(page.profile, 2100, 333);

  await t.step("starts blank and silent", async () => {
    assert.equal(await page.value("return location.href"), "about:blank");
    assert.deepEqual(page.events, []);
  });

  await t.step("gives values, errors and large results", async () => {
    assert.deepEqual(await page.call("", "page"), { ok: true });
    assert.deepEqual(await page.value("return [NaN, 'é\0😀', { a: null }]"), [null, "é\0😀", { a: null }]);
    assert.deepEqual(await page.call("throw new TypeError('no')", "page"), { ok: false, message: "TypeError: no" });
    assert.equal((await page.call("const a = {}; a.a = a; return a", "page")).ok, false);
    const long = "x".repeat(4e6);
    assert.ok(await page.value(`return "${long}"`) === long);
  });

  await t.step("several views can be focused, visible, animated and of its own size", async () => {
    const body = `<!doctype html><style>@keyframes a { to { opacity: 0 } }</style><input>`;
    for (const [view, size] of [[page, [1280, 720]], [other, [2100, 333]]]) {
      await view.present({ isShown: true, isFocused: true });
      await view.visit(site.url({ body }));
      const seen = await view.value(`
        const input = document.querySelector("input"), events = [];
        for (const type of ["focus", "focusin", "blur"]) input.addEventListener(type, () => events.push(type));
        input.focus();
        document.execCommand("insertText", false, "hi");
        input.blur();
        await new Promise(requestAnimationFrame);
        input.style.animation = "a 20ms";
        await new Promise((resolve) => input.onanimationend = resolve);
        return [document.hasFocus(), document.visibilityState, events, input.value, innerWidth, innerHeight]`);
      assert.deepEqual(seen, [true, "visible", ["focus", "focusin", "blur"], "hi", ...size]);
    }
    assert.equal(await page.value("return document.hasFocus()"), true);
  });

  await t.step("a snapshot is the viewport, with no scrollbars", async () => {
    await other.visit(site.url({
      body: `<!doctype html><body style="margin:0;background:red;width:5000px;height:5000px">
        <div style="overflow:scroll;width:99px;height:99px"><p style="height:500px">`,
    }));
    await other.resize(301, 203);
    const widths = `scrollTo(5, 5); return [document.documentElement, document.querySelector("div")]
      .map((element) => element.clientWidth)`;
    assert.deepEqual(await other.value(widths), [301, 99]);
    const { data, info } = await sharp(await other.snapshot()).removeAlpha().raw()
      .toBuffer({ resolveWithObject: true });
    assert.deepEqual([info.width, info.height], [301, 203]);
    assert.ok(data.every((byte, index) => byte === (index % 3 ? 0 : 255)));
  });

  await t.step("init scripts, worlds and a strict CSP", async () => {
    await page.addStartScript("window.early = 1");
    const body = "<iframe srcdoc=x></iframe>";
    await page.visit(site.url({ body, "content-security-policy": "script-src 'none'" }));
    assert.deepEqual(await page.value("return [early, frames[0].early]"), [1, 1]);
    await assert.rejects(page.value("return eval('1')"), /unsafe-eval/);
    assert.equal(await page.value("window.kept = 2; return eval('typeof early')", "isolated"), "undefined");
    assert.deepEqual(await page.value("return [kept, frames[0].eval('3')]", "isolated"), [2, 3]);
  });

  await t.step("a call goes with its document, unless that answers as it leaves", async () => {
    const pending = page.call("await (window.held = new Promise((resolve) => window.keep = resolve))", "page");
    const last = page.value("return await new Promise((r) => addEventListener('pagehide', () => r('bye')))");
    await page.visit(site.url());
    assert.equal((await pending).gone, true);
    assert.equal(await last, "bye");
  });

  await t.step("reports navigations", async () => {
    page.events.length = 0;
    await page.value("history.pushState(0, '', '#a'); document.title = 'New'");
    assert.equal((await page.next("urlChanged")).url, `${site.url()}#a`);
    while ((await page.next("titleChanged")).title !== "New");
    await page.traverse("back");
    assert.equal((await page.next("urlChanged")).url, site.url());
    await page.reload();
    assert.equal((await page.next("committed")).url, site.url());

    const closed = serveSite();
    const url = closed.url();
    await closed[Symbol.asyncDispose]();
    await page.load(url);
    const failure = await page.next("failed");
    assert.deepEqual([failure.url, failure.cancelled], [url, false]);
    await page.loadHtml("<p>Sorry", url);
    assert.equal((await page.next("committed")).url, url);
    assert.equal(await page.value("return location.href"), url);
    assert.deepEqual(page.events.filter(({ type }) => type !== "titleChanged" && type !== "loadState"), []);
  });

  await t.step("saves downloads and refuses windows", async () => {
    await page.load(site.url({ body: "data", "content-disposition": "attachment; filename=a.txt" }));
    const { filename, outcome, path } = await page.next("download");
    assert.deepEqual([filename, outcome, await Deno.readTextFile(path)], ["a.txt", "saved", "data"]);
    assert.equal((await page.next("failed")).cancelled, true);
    assert.equal(await page.value("return open('about:blank') === null"), true);
  });

  await t.step("cookies and storage belong to one profile", async () => {
    await using stranger = await openPage(engine);
    const cookie = {
      name: "a",
      value: "1",
      domain: "127.0.0.1",
      path: "/",
      secure: false,
      httpOnly: false,
      sameSite: "Lax",
      expires: null,
    };
    await page.profile.setCookie(cookie);
    assert.deepEqual(await page.profile.cookies(), [cookie]);
    await Promise.all([page.visit(site.url()), stranger.visit(site.url())]);
    await page.value("localStorage.b = 2");
    const read = "return [document.cookie, localStorage.length]";
    assert.deepEqual(await page.value(read), ["a=1", 1]);
    assert.deepEqual(await stranger.value(read), ["", 0]);
    await page.profile.setCookie({ ...cookie, value: "", expires: 1 });
    assert.deepEqual(await page.profile.cookies(), []);
  });

  for (const [name, stall] of [["a busy loop", "for (;;);"], ["a dialog", "alert(1)"]]) {
    await t.step(`a view stuck in ${name} stalls no other, and closes`, async () => {
      const stuck = await openWatched(page.profile);
      await stuck.visit(site.url());
      const reached = Promise.withResolvers();
      await using beacon = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => {
        reached.resolve();
        return new Response();
      });
      const call = stuck.call(
        `const request = new XMLHttpRequest();
        request.open("GET", "http://127.0.0.1:${beacon.addr.port}/", false);
        try { request.send() } catch {}
        ${stall}`,
        "page",
      );
      await reached.promise;
      await page.visit(site.url());
      await stuck[Symbol.asyncDispose]();
      assert.equal((await call).gone, true);
    });
  }
});

Deno.test("missing programs are named with their packages", async () => {
  const code = `import { startWebKit } from "${import.meta.resolve("../../src/cmux_host/webkit/mod.ts")}";
    await startWebKit().catch((error) => console.log(error.name, error.next));`;
  const { stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["eval", `Deno.env.set("PATH", "/nonexistent"); ${code}`],
  }).output();
  assert.match(new TextDecoder().decode(stdout), /EnvironmentError .*gjs gir1.2-webkit2-4.1 xvfb/);
});
