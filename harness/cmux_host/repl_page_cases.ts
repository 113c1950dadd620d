/** What a cell can do with a tab. The functions given to `run` are cells, and `page` is an attached tab. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import sharp from "sharp";
import { eventually } from "../support/expect.ts";
import { startServer } from "../support/server.ts";
import { connect } from "./client.ts";
import { killPage } from "./kill_page.ts";
import { replOf } from "./repl_client.ts";

const recording = (types) =>
  `<script>var seen = []; for (const type of "${types}".split(" ")) addEventListener(type, (event) => {
    seen.push([type, event.isTrusted, event.detail, event.shiftKey].join());
  })</script>`;

export const PAGE_CASES = {
  // First, while the tab's process is the oldest.
  async "a crashed page answers nothing until it is reloaded"({ repl, show }) {
    await show("<title>Back</title>");
    await repl.lines(`const crash = page.waitForEvent("crash")`);
    await killPage();
    const seen = await repl.run(async () => {
      await crash;
      return [
        await page.evaluate("1").catch((error) => error.code),
        (await page.reload()).status(),
        await page.title(),
      ];
    });
    assert.deepEqual(seen, ["crashed", 200, "Back"]);
  },

  async "an attached tab renders and has focus although it is hidden, until its session ends"({ client, serve }) {
    const { surface_id } = await client.ok("surface.create", { type: "browser", url: serve("<input>") });
    const script = "[document.visibilityState, document.hasFocus(), innerWidth].join()";
    const state = async () => (await client.ok("browser.eval", { surface_id, script })).value;
    assert.equal(await state(), "hidden,false,800");
    const other = replOf(client, { session: "visitor" });
    const seen = await other.run(
      async (id, script) => {
        await tabs.use(id);
        await page.evaluate(() => new Promise(requestAnimationFrame));
        const before = await page.evaluate(script);
        await page.setViewportSize({ width: 400, height: 300 });
        return [page.id, before, await page.evaluate("innerWidth")];
      },
      surface_id,
      script,
    );
    assert.deepEqual(seen, [surface_id, "visible,true,1280", 400]);
    assert.equal(await state(), "visible,true,400");
    await client.ok("browser.repl.reset", { session: "visitor" });
    await eventually(async () => assert.equal(await state(), "hidden,false,800"));
    await client.ok("surface.close", { surface_id });
  },

  async "the session's own tabs close with it, unless they are kept"({ client, serve }) {
    const listed = async () => (await client.ok("browser.tab.list")).tabs.map(({ id }) => id);
    const before = await listed();
    const [kept, agent] = await replOf(client, {}).run(async (url) => {
      await page.keep();
      const { id } = page;
      await session.configure({ userAgent: "Own" });
      await tabs.open(url);
      return [id, await page.evaluate("navigator.userAgent")];
    }, serve("own"));
    assert.equal(agent, "Own");
    assert.deepEqual((await listed()).filter((id) => !before.includes(id)), [kept]);
    await client.ok("surface.close", { surface_id: kept });
  },

  async "navigation gives the status, waits, and fails with the load"({ repl, site, serve }) {
    site.routes["/gone"] = () => new Response(null, { status: 404, headers: { "content-type": "text/html" } });
    site.routes["/slow"] = () => new Promise((resolve) => setTimeout(resolve, 100, new Response("slow")));
    site.routes["/secret"] = ({ headers }) =>
      new Response(
        "secret",
        headers.has("authorization") ? {} : { status: 401, headers: { "www-authenticate": 'Basic realm="a"' } },
      );
    const closed = startServer();
    await closed[Symbol.asyncDispose]();
    const url = serve(
      `<img src=/slow><script>onload = async () => window.later = await (await fetch("/slow")).text()</script>`,
    );
    const seen = await repl.run(
      async (url, origin, closed) => {
        const status = async (response) => (await response)?.status() ?? null;
        return [
          await status(page.goto(url)),
          await page.evaluate("document.readyState"),
          await status(page.reload({ waitUntil: "networkidle" })),
          await page.evaluate("window.later"),
          await status(page.goto(`${url}#a`)),
          await status(page.goto("data:text/html,hi")),
          await status(page.goBack()),
          page.url() === `${url}#a`,
          await status(page.goto(`${origin}/gone`)),
          await status(page.goForward()),
          await status(page.goto(`${origin}/secret`)),
          await status(page.goto(`${origin.replace("//", "//a:b@")}/secret`)),
          await page.goto(closed).catch((error) => error instanceof Error && error.code),
          await page.evaluate("location.href"),
          await page.goto(`${origin}/slow`, { timeout: 10 }).catch((error) => error.code),
          await status(page.goto(url)),
        ];
      },
      url,
      site.origin,
      closed.origin,
    );
    assert.deepEqual(seen, [
      200,
      "complete",
      200,
      "slow",
      null,
      null,
      200,
      true,
      404,
      null,
      401,
      200,
      "invalid",
      "about:blank",
      "timeout",
      200,
    ]);
  },

  async "the mouse is trusted, hovers and scrolls"({ repl, show }) {
    await show(
      `<style>p:hover { color: rgb(1, 2, 3) }</style><body style="height: 3000px"><p>text</p>${
        recording("click dblclick contextmenu")
      }`,
    );
    const seen = await repl.run(async () => {
      await page.hover("p");
      const color = await page.locator("p").evaluate((element) => getComputedStyle(element).color);
      await page.click("p");
      await page.keyboard.down("Shift");
      await page.dblclick("p");
      await page.keyboard.up("Shift");
      await page.mouse.click(300, 300, { button: "right" });
      await page.mouse.wheel(0, 150);
      await page.waitForFunction("scrollY === 150");
      return [color, ...await page.evaluate("seen")];
    });
    assert.deepEqual(seen.slice(0, -1), [
      "rgb(1, 2, 3)",
      "click,true,1,false",
      "click,true,1,true",
      "click,true,2,true",
      "dblclick,true,2,true",
    ]);
    assert.match(seen.at(-1), /^contextmenu,true/);
  },

  async "drag and drop carries its data"({ repl, show }) {
    await show(`<p draggable=true ondragstart="event.dataTransfer.setData('text/plain', 'load')">from</p>
      <h1 ondragover="event.preventDefault()" ondrop="event.preventDefault(); this.textContent = event.dataTransfer.getData('text/plain')">to</h1>
      ${recording("dragstart drop dragend mouseup click")}`);
    const seen = await repl.run(async () => {
      await page.locator("p").dragTo(page.locator("h1"));
      await page.waitForFunction("seen.length > 2");
      await page.click("h1");
      return [await page.textContent("h1"), ...(await page.evaluate("seen")).map((line) => line.split(",")[0])];
    });
    assert.deepEqual(seen, ["load", "dragstart", "drop", "dragend", "mouseup", "click"]);
  },

  async "keys type, and the clipboard is only for the session's own tabs"({ repl, show }) {
    const url = await show(`<input><input id=b><input type=checkbox><select><option>a<option value=2>b</select>`);
    const seen = await repl.run(async (url) => {
      await page.locator("input").first().fill("old");
      await page.keyboard.press("ControlOrMeta+a");
      await page.keyboard.type("Aé 1+");
      await page.keyboard.press("Shift+Digit1");
      const typed = await page.locator("input").first().inputValue();
      await page.check("[type=checkbox]");
      const refusal = await page.keyboard.press("Meta+c").catch((error) => error.code);
      const own = await tabs.open(url, { background: true });
      await own.fill("#b", "twice");
      for (const chord of ["Meta+a", "Meta+x", "Meta+v", "Meta+v"]) await own.keyboard.press(chord);
      await own.waitForFunction("b.value === 'twicetwice'");
      await own.close();
      const strictness = await page.click("input").catch((error) => error.message);
      return [typed, refusal, own.isClosed(), await page.selectOption("select", "b"), strictness.slice(0, 21)];
    }, url);
    assert.deepEqual(seen, ["Aé 1+!", "unsupported", true, ["2"], "strict mode violation"]);
  },

  async "frames of other origins take scripts in both worlds, and clicks"({ repl, show, serve }) {
    const foreign = (html) => serve(html).replace("127.0.0.1", "localhost");
    const inner = foreign(
      `<script>var own = 1</script><button onclick="this.textContent = event.isTrusted">b</button>`,
    );
    await show(`<script>var heard = 0; onmessage = () => heard++</script>
      <iframe name=far style="margin: 40px; border: 5px solid" src="${inner}"></iframe><iframe srcdoc=near></iframe>`);
    const seen = await repl.run(async (next) => {
      const call = (name, params) => page._session.call(name, { targetId: page.id, ...params });
      const frames = await call("frames.list");
      const { frameId } = frames[1];
      const run = (world, source) => call("frame.evaluate", { frameId, world, source }).catch((error) => error.code);
      await page.frameLocator("[name=far]").locator("button").click();
      const results = [
        frames.map(({ name, crossOrigin, parentFrameId }) => [name, crossOrigin, parentFrameId === frames[0].frameId]),
        await page.frame("far").textContent("button"),
        await run("page", "() => typeof own"),
        await run("agent", "() => typeof own"),
        await run("page", "() => { throw new Error() }"),
      ];
      const navigated = page.waitForEvent("framenavigated");
      results.push(await run("page", `() => new Promise((resolve) => (window.held = resolve, location = "${next}"))`));
      results.push((await navigated) === page.frame("far"), await run("page", "() => location.href") === next);
      await page.evaluate(() => document.querySelector("iframe").remove());
      return [...results, await run("page", "() => 1"), await page.evaluate("heard")];
    }, foreign("next"));
    const frames = [["", false, false], ["far", true, true], ["", false, true]];
    assert.deepEqual(seen, [frames, "true", "number", "undefined", "evaluation", "stale", true, true, "stale", 0]);
  },

  async "a field takes the focus in nested frames of other origins, without a click"({ repl, show, serve }) {
    const foreign = (html) => serve(html).replace("127.0.0.1", "localhost");
    await show(
      `<iframe src="${
        foreign(`<iframe name=inner src="${foreign(`<input>${recording("keyup")}`)}"></iframe>`)
      }"></iframe>`,
    );
    const seen = await repl.run(async () => {
      const frame = page.frame("inner");
      await frame.press("input", "a");
      return [await frame.inputValue("input"), await frame.evaluate("seen.length")];
    });
    assert.deepEqual(seen, ["a", 1]);
  },

  async "dialogs go to a listener, or stay open"({ repl, show }) {
    const url = await show(`<button onclick="document.title = confirm('Sure?')">b</button>`);
    const seen = await repl.run(async (url) => {
      page.once("dialog", (dialog) => dialog.accept(dialog.message() + dialog.defaultValue()));
      const answer = await page.evaluate(() => prompt("a", "b"));
      await page.click("button");
      const { type, accept } = page.dialog();
      const blocked = await page.evaluate("1").catch((error) => error.message);
      await accept();
      const title = await page.title();
      await page.evaluate(() => void (onbeforeunload = (event) => event.preventDefault()));
      page.once("dialog", (dialog) => dialog.dismiss());
      const stayed = await page.goto(`${url}?a`).catch((error) => error.code);
      page.once("dialog", (dialog) => dialog.accept());
      return [answer, type, blocked.slice(0, 15), title, stayed, (await page.goto(`${url}?b`)).status()];
    }, url);
    assert.deepEqual(seen, ["ab", "confirm", "page is blocked", "true", "invalid", 200]);
  },

  async "an attached tab's own dialog stays the user's"({ repl, show, tab, host }) {
    await show("<p>");
    using second = await connect(host.socket);
    const asking = second.ok("browser.eval", { surface_id: tab.surface_id, script: "confirm('Mine?')" });
    await eventually(() => tab.ok("dialog.accept"));
    assert.deepEqual([(await asking).value, await repl.run(() => page.dialog())], [true, null]);
  },

  async "popups open as tabs"({ repl, show, serve }) {
    const target = serve(
      `<title>Popup</title><button onclick="opener.document.title = 'Told'; window.close()">b</button>`,
    );
    await show(`<button onclick="window.open('${target}')">b</button><a href="${target}" target=_blank>a</a>`);
    const seen = await repl.run(async () => {
      const open = async (selector) => (await Promise.all([page.waitForEvent("popup"), page.click(selector)]))[0];
      const popup = await open("button");
      await popup.waitForSelector("button");
      const results = [await popup.title(), await popup.opener() === page];
      await Promise.all([popup.waitForEvent("close"), popup.click("button").catch(() => {})]);
      const linked = await open("a");
      await linked.waitForSelector("button");
      await linked.close();
      return [...results, await page.title()];
    });
    assert.deepEqual(seen, ["Popup", true, "Told"]);
  },

  async "a popup's first dialog reaches the session"({ repl, show, serve }) {
    await show("<p>");
    const answer = await repl.run(async (url) => {
      const opener = await tabs.open(page.url(), { background: true });
      const opened = opener.waitForEvent("popup");
      await opener.evaluate((url) => void open(url), url);
      const popup = await opened;
      while (!popup.dialog()) await sleep(5);
      await popup.dialog().accept();
      const answer = await popup.evaluate("window.answer");
      await Promise.all([popup.close(), opener.close()]);
      return answer;
    }, serve("<script>var answer = confirm()</script>"));
    assert.equal(answer, true);
  },

  async "files go in through a chooser and come out as downloads"({ repl, show, serve }) {
    const file = serve("data", { "content-disposition": "attachment; filename=a.txt" });
    await show(`<input id=a type=file multiple><a href="${file}">a</a>`);
    const seen = await repl.run(async (file) => {
      const read = () =>
        page.waitForFunction(async () => a.files[0] && `${a.files[0].name}:${await a.files[0].text()}`);
      await page.click("input");
      while (!page.fileChooser()) await sleep(5);
      await page.fileChooser().cancel();
      const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("input")]);
      await chooser.setFiles({ name: "é 1%.txt", mimeType: "text/plain", buffer: Buffer.from("up") });
      const results = [chooser.isMultiple(), await chooser.element().evaluate((input) => input.id), await read()];
      const [download] = await Promise.all([page.waitForEvent("download"), page.goto(file)]);
      await page.setInputFiles("input", await download.path());
      return [
        ...results,
        download.url() === file,
        download.suggestedFilename(),
        await download.failure(),
        await read(),
      ];
    }, file);
    assert.deepEqual(seen, [true, "a", "é 1%.txt:up", true, "a.txt", null, "a.txt:data"]);
  },

  async "screenshots of the viewport, the page and a clip, and a PDF"({ repl, show, engine }) {
    await show(
      `<!doctype html><body style="margin: 0"><div style="height: 2000px"></div><div style="height: 10px; background: #00f">`,
    );
    const [pdf, ...shots] = await repl.run(async () => [
      await page.pdf({ format: "A4" }).then((bytes) => bytes.toString("latin1", 0, 4), (error) => error.code),
      (await page.screenshot({ type: "jpeg" })).toString("base64"),
      (await page.screenshot({ fullPage: true, clip: { x: 5, y: 2002, width: 3, height: 20 } })).toString("base64"),
    ]);
    assert.equal(pdf, engine === "webkit" ? "unsupported" : "%PDF");
    const [viewport, clip] = shots.map((text) => sharp(Buffer.from(text, "base64")));
    const { format, width, height } = await viewport.metadata();
    assert.deepEqual([format, width, height], ["jpeg", 1100, 760]);
    const { data, info } = await clip.raw().toBuffer({ resolveWithObject: true });
    assert.deepEqual([info.width, info.height, ...data.subarray(0, 3)], [3, 8, 0, 0, 255]);
  },

  async "requests, console messages and errors are events"({ repl, site, serve }) {
    site.routes["/moved"] = () => new Response(null, { status: 302, headers: { location: "/here" } });
    site.routes["/here"] = () => new Response("here", { status: 201, headers: { "x-a": "b" } });
    const url = serve(
      `<link rel=icon href="data:,"><script>console.warn("a", 1, { b: "c" }); throw new TypeError("bad")</script>`,
    );
    const seen = await repl.run(async (url) => {
      const events = [];
      page.on(
        "response",
        (response) =>
          events.push([response.status(), response.request().resourceType(), response.headers()["x-a"]].join()),
      );
      await page.goto(url);
      await Promise.all([
        page.waitForEvent("requestfinished", (request) => request.url().endsWith("/here")),
        page.evaluate(async () => await (await fetch("/moved")).text()),
      ]);
      page.removeAllListeners("response");
      const message = (await page.consoleMessages()).at(-1);
      return [...events, message.type(), message.text(), (await page.errors()).at(-1).message];
    }, url);
    assert.deepEqual(seen, ["200,document,", "302,fetch,", "201,fetch,b", "warning", 'a 1 {"b":"c"}', "bad"]);
  },

  async "cookies are cleared only for the tab's site"({ repl, show }) {
    const url = await show("<p>");
    const seen = await repl.run(async (url) => {
      const context = page.context();
      await context.addCookies([{ name: "a", value: "1", url, httpOnly: true }, {
        name: "b",
        value: "2",
        domain: "b.localhost",
      }]);
      const [{ name, httpOnly, expires }, ...others] = await context.cookies(url);
      await context.clearCookies();
      const all = await context.clearCookies({ all: true }).catch((error) => error.code);
      return [name, httpOnly, expires, others, all, (await context.cookies()).map(({ name }) => name)];
    }, url);
    assert.deepEqual(seen, ["a", true, -1, [], "invalid", ["b"]]);
  },
};
