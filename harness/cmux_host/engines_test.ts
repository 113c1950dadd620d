/** What the app's ordinary methods rely on, on both engines. The rest is tested through the REPL. */
import assert from "node:assert/strict";
import sharp from "sharp";
import { startChromium } from "../../src/cmux_host/chromium/mod.ts";
import { startWebKit } from "../../src/cmux_host/webkit/mod.ts";
import { eventually } from "../support/expect.ts";
import { openPage, serveSite } from "./engine_page.ts";

const FOCUS_EVENTS = `const input = document.querySelector("input"), events = [];
  for (const type of ["focus", "focusin", "blur"]) input.addEventListener(type, () => events.push(type));
  input.focus();
  const isActive = document.activeElement === input;
  input.blur();
  return [document.hasFocus(), isActive, events]`;

for (const [name, start] of Object.entries({ chromium: () => startChromium({ sandbox: true }), webkit: startWebKit })) {
  Deno.test(`the ${name} engine`, { ignore: name === "webkit" && Deno.build.os !== "linux" }, async (t) => {
    await using site = serveSite();
    await using engine = await start();
    await using page = await openPage(engine);
    const press = async (key, code, modifiers = [], text = key.length === 1 ? key : undefined) => {
      for (const type of ["down", "up"]) await page.key({ type, key, code, text, modifiers });
    };

    await t.step("a page has focus only when it is given it", async () => {
      await page.visit(site.url());
      for (const world of ["page", "isolated"]) {
        assert.deepEqual(await page.value(FOCUS_EVENTS, world), [false, true, []]);
      }
      await page.present({ isShown: true, isFocused: true });
      assert.deepEqual(await page.value(FOCUS_EVENTS), [true, true, ["focus", "focusin", "blur"]]);
      await page.present({ isShown: true, isFocused: false });
      assert.deepEqual(await page.value(FOCUS_EVENTS), [false, true, []]);
    });

    await t.step("a hidden page gets no frames, but loads, takes keys, is resized and is captured", async () => {
      await page.present({ isShown: false, isFocused: false });
      await page.visit(site.url({ body: "<body bgcolor=red><input>" }));
      await page.resize(300, 200);
      await page.value(`window.frame = new Promise(requestAnimationFrame).then(() => window.hasDrawn = true);
        document.querySelector("input").focus();
        await new Promise((resolve) => setTimeout(resolve, 60))`);
      await press("a", "KeyA");
      const state = "return [document.visibilityState, window.hasDrawn, document.activeElement.value, innerWidth]";
      assert.deepEqual(await page.value(state), ["hidden", null, "a", 300]);
      const { data, info } = await sharp(await page.snapshot()).raw().toBuffer({ resolveWithObject: true });
      assert.deepEqual([info.width, info.height, ...data.subarray(0, 3)], [300, 200, 255, 0, 0]);
      await page.present({ isShown: true, isFocused: false });
      assert.deepEqual(await page.value(`await frame; ${state}`), ["visible", true, "a", 300]);
    });

    await t.step("keys are trusted, and edit as on a Mac", async () => {
      await page.visit(site.url({ body: "<input><form onsubmit='document.title = 1; return false'><input></form>" }));
      await page.value(`document.querySelector("input").focus();
        window.seen = [];
        onkeydown = (event) => void seen.push([event.isTrusted, event.key, event.code, event.keyCode, event.metaKey])`);
      const typed = () => page.value("return document.activeElement.value");
      await press("a", "KeyA");
      await press("B", "KeyB", ["Shift"]);
      await press("a", "KeyA", ["Control"]);
      await press("c", "KeyC");
      assert.equal(await typed(), "caB");
      await press("a", "KeyA", ["Meta"]);
      await press("Backspace", "Backspace");
      assert.equal(await typed(), "");
      assert.deepEqual(await page.value("return [seen[0], seen[4]]"), [
        [true, "a", "KeyA", 65, false],
        [true, "a", "KeyA", 65, true],
      ]);
      await press("Tab", "Tab");
      await press("Enter", "Enter");
      assert.deepEqual(await page.value("return [document.title, document.hasFocus()]"), ["1", false]);
    });

    await t.step("dialogs block the page until they are answered", async () => {
      const answers = page.value(`return [prompt("Name?", "x"), confirm("Sure?")]`);
      const { dialog } = await page.next("dialog");
      assert.deepEqual(page.dialogs, [{ id: dialog.id, type: "prompt", message: "Name?", defaultText: "x" }]);
      await page.answerDialog(dialog.id, true, " Ada ");
      await page.answerDialog((await page.next("dialog")).dialog.id, false);
      assert.deepEqual([await answers, page.dialogs], [[" Ada ", false], []]);

      await page.value("onbeforeunload = (event) => event.preventDefault()");
      for (const [accept, outcome] of [[false, "failed"], [true, "committed"]]) {
        await page.load(site.url());
        const { dialog } = await page.next("dialog");
        assert.equal(dialog.type, "beforeunload");
        await page.answerDialog(dialog.id, accept);
        await page.next(outcome);
      }
    });

    await t.step("an error page is about:blank, and a 401 shows its body", async () => {
      const closed = serveSite();
      const url = closed.url();
      await closed[Symbol.asyncDispose]();
      await page.load(url);
      assert.equal((await page.next("failed")).cancelled, false);
      await page.loadHtml("<p>Sorry");
      assert.equal((await page.next("committed")).url, "about:blank");
      const shown = () => page.value("return [location.href, document.body?.innerText.trim()]");
      await eventually(async () => assert.deepEqual(await shown(), ["about:blank", "Sorry"]));
      const guarded = site.url({ body: "Who?", status: "401", "www-authenticate": 'Basic realm="a"' });
      await page.visit(guarded);
      assert.deepEqual(await shown(), [guarded, "Who?"]);
    });

    await t.step("cookies can be httpOnly, and cover subdomains or not", async () => {
      const cookie = { value: "1", path: "/", secure: false, httpOnly: true, expires: null, sameSite: "Lax" };
      const cookies = ["127.0.0.1", ".a.localhost"].map((domain, index) => ({ ...cookie, name: `c${index}`, domain }));
      for (const each of cookies) await page.profile.setCookie(each);
      assert.deepEqual((await page.profile.cookies()).sort((a, b) => a.name.localeCompare(b.name)), cookies);
      assert.equal(await page.value("return document.cookie"), "");
    });
  });
}
