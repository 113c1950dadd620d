/** What differs between cmux's releases, on a host that speaks Japanese. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { batch } from "../support/batch.ts";
import { assertFailed, assertPassed, eventually } from "../support/expect.ts";
import { decodeImage } from "../support/png.ts";
import { descendantsOf, signalAll } from "../support/processes.ts";
import { createProject, specFiles } from "../support/project.ts";
import { attachment, echo, html, silence, text } from "../support/routes.ts";
import { responseTo } from "../support/run_folder.ts";
import { reserveDeadOrigin, startServer } from "../support/server.ts";
import { assertGoodManners } from "./manners.ts";
import { ask, startProxy } from "./proxy.ts";
import { runOn, startOwnHost } from "./stage.ts";

const LOG = `<script>self.log = []</script>`;
const FORM = `${LOG}<form action="/next"><input id="a" name="a"></form><input id="b"><input id="file" type="file">
  <script>
    for (const type of ["focus", "focusin", "change", "blur", "focusout"]) a.addEventListener(type, () => log.push(type));
    self.keys = [];
    addEventListener("keydown", ({ key, isTrusted }) => keys.push(key + (isTrusted ? "" : "?")));
  </script>`;

function startSite(host, dead) {
  return startServer({
    "/": html(`<a id="dead" href="${dead.origin}/gone">Dead</a> <a id="file" href="/file">File</a>`),
    "/form": html(FORM),
    "/next": html("<title>Next</title>"),
    "/framed": html(`<iframe src="/next"></iframe><script>frames[0].name</script>`),
    "/file": attachment("report.txt", "Report"),
    "/echo": echo,
    "/crash"() {
      signalAll(descendantsOf(host.pid).filter(({ command }) => command.includes("--type=renderer")));
      return silence();
    },
  });
}

/** The page has once said that it was leaving, and the script would be happy with a fresh copy of it. */
const CRASH = {
  spec: `await tab.goto("/"); await tab.click("#file");
    await tab.evaluate(() => { self.old = true; fetch("/crash"); });
    while (await tab.evaluate("self.old").catch(() => true)) await new Promise((resolve) => setTimeout(resolve, 20));`,
  fails: /crashed/,
};
const FOCUS = {
  spec: `await tab.goto("/form"); await tab.click("#a"); await tab.type("#a", "hi"); await tab.click("#b");
    return await tab.evaluate("log");`,
  value: ["focus", "focusin", "change", "blur", "focusout"],
};
const errorPages = (dead) => ({
  "a page that does not load fails goto, and the next one loads": {
    spec: `const failure = await tab.goto("${dead.origin}/").then(() => "passed", (error) => error.message);
      await tab.goto("/next");
      return [failure, await tab.title()];`,
    value: [/connection was refused/, "Next"],
  },
  "the error page after a link is no page": {
    spec: `await tab.goto("/"); await tab.click("#dead"); await tab.waitForUrl(/gone/, { timeout: 2000 });`,
    fails: /gone did not load: the connection was refused/,
  },
});

async function play(t, cmux, site, cases) {
  const specs = batch(cases);
  using project = createProject({ "big.txt": "x".repeat(2 ** 20), ...specs.files });
  await specs.report(t, await runOn(cmux, project, ["--base-url", site.origin]));
}

Deno.test("the methods of cmux 0.65.2", async (t) => {
  await using host = await startOwnHost({ args: ["--language", "ja", "--screenshot-mismatches", "2"] });
  using dead = await reserveDeadOrigin();
  await using site = startSite(host, dead);
  await using proxy = startProxy(host);
  await using passing = startServer({ "/": html("<title>Once</title><script>onunload = () => {}</script>") });
  site.routes["/stop"] = async () => (await passing[Symbol.asyncDispose](), text("")());

  await using fickle = createServer((request, response) =>
    request.method === "HEAD" ? response.end() : request.socket.destroy()
  );
  await once(fickle.listen(0, "127.0.0.1"), "listening");

  await play(t, proxy, site, {
    ...errorPages(dead),
    "a load fails with cmux's own reason, if the server answers when we ask": {
      spec: `await tab.goto("http://127.0.0.1:${fickle.address().port}/");`,
      fails: /the server closed the connection/,
    },
    "the error page after back is no page": {
      spec: `await tab.goto("${passing.origin}/"); await tab.goto("/stop"); await tab.goBack();`,
      fails: /connection was refused/,
    },
    "focus events come once, with real keys": FOCUS,
    "keys are real, but for chords, and Enter is followed to the next page": {
      spec: `await tab.goto("/form");
        await tab.type("#a", "a b");
        await tab.press("Control+a"); await tab.press("Shift+c");
        const keys = await tab.evaluate("keys");
        await tab.press("Enter");
        return [keys, new URL(tab.url()).search];`,
      value: [["a", " ", "b", "Control?", "a?", "Shift", "C"], "?a=C"],
    },
    "a dialog's handler decides from its message, also in the next page": {
      spec: `await tab.goto("/");
        tab.on("dialog", (dialog) => dialog.message() === "No" ? dialog.dismiss() : dialog.accept(" é "));
        await tab.goto("/next");
        return await tab.evaluate(() => [confirm("Yes"), confirm("No"), prompt("Name"), prompt("No")]);`,
      value: [true, false, " é ", null],
    },
    "cmux reads a large upload itself": {
      spec: `await tab.goto("/form"); await tab.uploadFile("#file", "big.txt");
        return await tab.evaluate(() => [file.files[0].name, file.files[0].size, file.attributes.length]);`,
      value: ["big.txt", 2 ** 20, 2],
      check: () => assert.equal(proxy.sent("browser.set_input_files")[0].reply.ok, true),
    },
    "an httpOnly cookie is set, hidden from the page and cleared": {
      spec: `await tab.goto("/");
        const sent = () => tab.evaluate(async () => (await (await fetch("/echo")).json()).cookie);
        await tab.setCookie({ name: "a", value: "1", httpOnly: true });
        const seen = [(await tab.cookies())[0].httpOnly, await tab.evaluate("document.cookie"), await sent()];
        await tab.clearCookies();
        return [...seen, await sent()];`,
      value: [true, "", "a=1", null],
    },
    "a screenshot is asked for again, and shows the change just before it": {
      spec: `await tab.goto("/next");
        await tab.evaluate(() => void (document.body.style.background = "blue"));
        await tab.screenshot({ silent: true });
        return "taken";`,
      value: "taken",
      check: async (spec, run) => assert.equal((await decodeImage(run.blob(spec.screenshots[0]))).at(9, 9), "blue"),
    },
    "a download has its link's URL": {
      spec: `await tab.goto("/");
        const [download] = await Promise.all([tab.waitForDownload(), tab.click("#file")]);
        return [download.url(), download.suggestedFilename()];`,
      value: [`${site.origin}/file`, "report.txt"],
    },
    "a dead page fails the spec": CRASH,
  });
  assertGoodManners(proxy);

  await t.step("a page that crashes while its tab is being opened costs no spec", async () => {
    const moments = ["browser.eval", "browser.addinitscript", "browser.viewport.set"];
    let [isArmed, isOpen] = [true, false];
    await using fatal = startProxy(host, {
      async intercept({ method }, forward) {
        // The probe's surface has no profile of ours.
        if (method === "browser.profiles.create") isOpen = isArmed;
        if (method === "browser.navigate") isArmed = true;
        if (isOpen && method === moments[0]) {
          [isArmed, isOpen] = [false, false];
          moments.shift();
          site.routes["/crash"]();
          const { surface_id } = fatal.sent("browser.open_split").at(-1).reply.result;
          await eventually(async () =>
            assert(
              (await ask(host.socket, "browser.get.title", { surface_id })).automation_readiness.web_content_terminated,
            )
          );
        }
        return await forward();
      },
    });
    const spec = `await tab.goto("/next"); return await tab.title();`;
    using project = createProject(specFiles({ a: spec, b: spec, c: spec }));
    const run = await runOn(fatal, project, ["--base-url", site.origin]);
    for (const name of ["a", "b", "c"]) assertPassed(run.spec(name), "Next");
    assert.deepEqual(moments, []);
    assertGoodManners(fatal);
  });

  await t.step("a hidden page that crashed does not pass for the same page", async () => {
    const { surface_id } = await ask(host.socket, "workspace.create");
    using project = createProject(specFiles({ a: CRASH.spec }));
    const run = await runOn(host, project, ["--base-url", site.origin], { CMUX_SURFACE_ID: surface_id });
    assertFailed(run.spec("a"), CRASH.fails);
  });
});

Deno.test("the methods of cmux 0.64.20", async (t) => {
  await using host = await startOwnHost({ dialect: "0.64.20", args: ["--language", "ja"] });
  using dead = await reserveDeadOrigin();
  await using site = startSite(host, dead);
  await play(t, host, site, {
    ...errorPages(dead),
    "it has the viewport, but no profiles": {
      spec: `await tab.goto("/"); return await tab.evaluate("innerWidth");`,
      value: 1280,
      check: (spec) => assert.equal(spec.isolated, false),
    },
    "focus events come once": FOCUS,
    "a frame that the page touches before it has loaded is recorded": {
      spec: `await tab.goto("/framed"); return tab.frames().length;`,
      value: 2,
      check: (spec) => assert(responseTo(spec, "/next")),
    },
    "dialog handlers are refused": {
      spec: `tab.on("dialog", () => {}); await tab.goto("/");`,
      fails: /dialog handlers/,
    },
    "a page that has rewritten itself and then reloads has not crashed": {
      spec: `await tab.goto("/next");
        await tab.evaluate(() => { document.open(); document.write("<p>New"); document.close(); });
        await tab.reload(); await tab.goto("/next");
        return await tab.title();`,
      value: "Next",
    },
    "httpOnly is refused": {
      spec: `await tab.goto("/"); await tab.setCookie({ name: "a", value: "1", httpOnly: true });`,
      fails: /does not support httpOnly/,
    },
    "a page that crashed and was loaded again fails the spec": CRASH,
    "nor does it pass for the page that goto asked for": {
      spec: `await tab.goto("/"); await tab.goto("/crash");`,
      fails: /crashed/,
    },
  });
});
