import assert from "node:assert/strict";
import { library, LOOSE, PATIENT, scriptsOn } from "../library/library.ts";
import { batch } from "../support/batch.ts";
import { assertExit, assertNoStackTrace, assertPassed, eventually } from "../support/expect.ts";
import { descendantsOf, signalAll } from "../support/processes.ts";
import { createProject, specFiles } from "../support/project.ts";
import { attachment, html, json, text } from "../support/routes.ts";
import { responseTo } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";
import { lookAt } from "./manners.ts";
import { ask, startProxy, success } from "./proxy.ts";
import { runOn, startOn, startOwnHost } from "./stage.ts";

const PAGE = `<title>Shop</title><input id=name><a id=get href=/file>Get</a>
  <button id=pay onclick="self.paid = (self.paid ?? 0) + event.isTrusted">Pay</button>
  <button id=ask onclick="self.answer = prompt('Who?')">Ask</button>
  <button id=open onclick="window.open('/popup')">Open</button>`;
const API = `fetch("/api").then((got) => got.json())`;

const isCell = ({ method }) => method === "browser.repl.eval";
const isClick = (request) =>
  isCell(request) && !!request.params.session && request.params.code.includes('"type":"down"');

Deno.test("the cmux driver by the REPL, where no method may be mixed with it", LOOSE, async (t) => {
  await using host = await startOwnHost({ dialect: "next" });
  const waiting = Promise.withResolvers();
  await using server = startServer({
    "/": html(PAGE),
    "/popup": html("<title>Popup</title>"),
    "/missing": html("Gone", { status: 404 }),
    "/api": json("live"),
    "/file": attachment("report.txt", "Report"),
    "/waiting": () => (waiting.resolve(), text("")()),
    "/crash"() {
      signalAll(descendantsOf(host.pid).filter(({ command }) => command.includes("--type=renderer")));
      return text("")();
    },
  });
  const args = (way = "auto") => ["--cmux-way", way, "--base-url", server.origin];
  const before = await lookAt(host);
  const assertNothingLeft = async () => {
    assert.deepEqual(await lookAt(host), before);
    assert.deepEqual((await ask(host.socket, "browser.repl.list", { all_workspaces: true })).sessions, []);
  };

  await t.step("a run", async (t) => {
    for (const session of ["tabspec-of-a-killed-run", "users"]) {
      await ask(host.socket, "browser.repl.eval", { session, code: "1" });
    }
    let losesClick = true;
    await using proxy = startProxy(host, {
      async intercept(request, forward) {
        const reply = await forward();
        for (const listed of reply.result?.sessions ?? []) listed.idle_seconds = 600;
        if (!losesClick || !isClick(request)) return reply;
        losesClick = false;
      },
    });
    const specs = batch({
      "a click whose reply is lost arrives once, and is trusted": {
        spec: `await tab.goto("/"); await tab.click("#pay"); return await tab.evaluate("paid");`,
        value: 1,
        check: (spec) => assert.deepEqual([losesClick, spec.cmuxWay], [false, "repl"]),
      },
      "a click and a fill on a ready element give two cells something to do": {
        spec: `await tab.goto("/");
          await tab.evaluate("'mark'"); await tab.click("#pay");
          await tab.evaluate("'mark'"); await tab.fill("#name", "Ada");
          await tab.evaluate("'mark'");
          return await tab.value("#name");`,
        value: "Ada",
        check() {
          const cells = proxy.requests.filter(({ params }) => params.code?.includes('"isStanding":false'));
          const marks = cells.flatMap(({ line }, index) => line.includes("'mark'") ? index : []);
          assert.deepEqual([marks[1] - marks[0] - 1, marks[2] - marks[1] - 1], [2, 2]);
        },
      },
      "a late route and init script work, and the page, its size and its dialog handler outlast them": {
        spec: `await tab.setViewport({ width: 700, height: 500 });
          await tab.goto("/");
          tab.on("dialog", (dialog) => dialog.accept("Ada"));
          await tab.fill("#name", "kept");
          const live = await tab.evaluate('${API}');
          await tab.route("**/api", (route) => route.fulfill({ json: "routed" }));
          await tab.addInitScript("self.early = true");
          await tab.click("#ask");
          const here = await tab.evaluate('Promise.all([${API}, answer, innerWidth, self.early ?? null])');
          const kept = await tab.value("#name");
          await tab.reload();
          return [live, kept, here, await tab.evaluate('Promise.all([${API}, early])')];`,
        value: ["live", "kept", ["routed", "Ada", 700, null], ["routed", true]],
        check: (spec, run) =>
          assert.equal(run.blobText(spec.responses.find(({ url }) => url.endsWith("/api")).body), '"live"'),
      },
      "a popup follows the routes, and goes with the spec": {
        spec: `await tab.route("**/api", (route) => route.fulfill({ json: "routed" }));
          await tab.goto("/"); await tab.click("#open");
          const popup = await tab.waitForPopup();
          return [await popup.title(), await popup.evaluate('${API}')];`,
        value: ["Popup", "routed"],
      },
      "a file chooser is taken, also in a document that was written anew": {
        spec: `await tab.goto("/"); await page.setContent("<label>Pick <input type=file hidden></label>");
          await tab.click("label");
          await (await page.waitForFileChooser()).accept(["a.txt"]);
          return await tab.evaluate(() => document.querySelector("input").files[0].text());`,
        value: "A",
      },
      "a status, a download, cookies and a picture need no method": {
        spec: `const status = (await page.goto("/missing")).status();
          await tab.goto("/"); await tab.click("#get");
          const report = await (await tab.waitForDownload()).text();
          await tab.setCookie({ name: "a", value: "1", httpOnly: true });
          const cookies = (await tab.cookies()).map(({ name, httpOnly }) => [name, httpOnly]);
          await tab.clearCookies();
          await tab.screenshot({ fullPage: true, silent: true });
          return [status, report, cookies, await tab.cookies()];`,
        value: [404, "Report", [["a", true]], []],
        check: (spec) => assert.equal(responseTo(spec, "/missing").status, 404),
      },
      "a result that is more than a cell can print arrives whole, and a data: URL keeps the history": {
        spec: `await tab.goto("/");
          const isWhole = await tab.evaluate(() => 'é"\\n'.repeat(4e5)) === 'é"\\n'.repeat(4e5);
          await tab.goto("data:text/html,<title>A b</title>");
          const title = await tab.title();
          await tab.goBack();
          return [isWhole, title, await tab.title()];`,
        value: [true, "A b", "Shop"],
      },
      "a crash fails the spec": {
        spec: `await tab.goto("/"); await tab.evaluate(() => new Promise(() => fetch("/crash")));`,
        fails: /the page has crashed/,
      },
    });
    using project = createProject({ "a.txt": "A", ...specs.files });
    await specs.report(t, await runOn(proxy, project, args()));

    const denied = proxy.requests.filter(({ reply }) => reply?.error?.code === "denied");
    // Each of these two has a way round.
    assert.deepEqual(denied.filter(({ method }) => !/addinitscript|open_split/.test(method)), []);
    assert(denied.some(({ method }) => method === "browser.addinitscript"));
    const names = new Set(proxy.requests.filter(isCell).flatMap(({ params }) => params.session ?? []));
    for (const name of names) assert.match(name, /^tabspec-[\da-f-]{36}$/);
    const reset = new Set(proxy.sent("browser.repl.reset").map(({ params }) => params.session));
    assert.deepEqual(reset, names.add("tabspec-of-a-killed-run"));
    assert((await ask(host.socket, "browser.repl.reset", { session: "users" })).existed);
    await assertNothingLeft();
  });

  await t.step("once a private call has changed, auto takes the methods and reuses nothing of the REPL's", async () => {
    async function asChanged(request, forward) {
      if (!isCell(request)) return await forward();
      const code = request.params.code.replaceAll("input.mouse", "input.pointer");
      return success(request, await ask(host.socket, request.method, { ...request.params, code }));
    }
    await using changed = startProxy(host, { intercept: asChanged });
    using project = createProject({
      "site/index.html": PAGE,
      ...specFiles({ a: `await tab.goto("/"); await tab.fill("#name", "Ada"); return await tab.value("#name");` }),
    });
    const run = async (cmux) =>
      (await runOn(cmux, project, ["--cmux-way", "auto", "--site", "site", "--cache"])).spec("a");
    const specs = [await run(host), await run(host), await run(changed)];
    assert.deepEqual(specs.map(({ cmuxWay, cached }) => [cmuxWay, cached]), [
      ["repl", false],
      ["repl", true],
      ["methods", false],
    ]);
    assert.deepEqual(specs[2].digests, specs[0].digests);

    // The REPL fails while the methods are being probed, so the run gives up with a surface open.
    const [probing, failed] = [Promise.withResolvers(), Promise.withResolvers()];
    await using racing = startProxy(host, {
      async intercept(request, forward) {
        if (request.method === "browser.press") await (probing.resolve(), failed.promise);
        if (isCell(request)) return await probing.promise.then(() => asChanged(request)).finally(failed.resolve);
        return await forward();
      },
    });
    const refused = await startOn(racing, project, args("repl")).done;
    assertExit(refused, 3);
    assert.match(refused.stderr, /Cannot drive cmux by its REPL: .*input\.pointer[^]*leave out --cmux-way/);
    assertNoStackTrace(refused.output);
    await assertNothingLeft();
  });

  await t.step("parallel specs have the focus and render, each beside a surface that is driven", async () => {
    const met = Promise.withResolvers();
    let arrivals = 0;
    server.routes["/meet"] = () => (++arrivals > 1 && met.resolve(), met.promise.then(text("")));
    const spec = `await tab.goto("/"); await tab.evaluate(() => fetch("/meet").then(() => {}));
      return await tab.evaluate(() => new Promise((done) => requestAnimationFrame(() => done(document.hasFocus()))));`;
    using project = createProject(specFiles({ a: spec, b: spec, c: spec }));
    const run = await runOn(host, project, [...args(), "--workers", "2"]);
    for (const name of ["a", "b", "c"]) assertPassed(run.spec(name), true);
    await assertNothingLeft();
  });

  await t.step("SIGINT in mid-spec ends the session", async () => {
    using project = createProject(
      specFiles({ a: `await tab.goto("/"); await tab.evaluate(() => new Promise(() => fetch("/waiting")));` }),
    );
    await using live = startOn(host, project, args());
    await live.reach(waiting.promise);
    live.signal("SIGINT");
    assertExit(await live.finish(), 130);
    await assertNothingLeft();
  });

  await t.step(
    "a surface of the user's gets the REPL when that is asked for, and is theirs again afterwards",
    async () => {
      const { surface_id } = await ask(host.socket, "browser.open_split", { url: `${server.origin}/` });
      await eventually(() => ask(host.socket, "browser.wait", { surface_id, selector: "#pay" }));
      using project = createProject();
      const payments = [];
      for (const cmuxWay of ["repl", "auto"]) {
        const config = { ...PATIENT, cmuxSocket: host.socket, cmuxWay };
        await using tab = await library.openTab({ cwd: project.root, surface: surface_id, config });
        payments.push(await scriptsOn(tab).valueOf(`await tab.click("#pay"); return await tab.evaluate("paid");`));
      }
      // The second click is synthetic.
      assert.deepEqual(payments, [1, 1]);
      assert.equal((await ask(host.socket, "browser.eval", { surface_id, script: "paid" })).value, 1);
    },
  );
});
