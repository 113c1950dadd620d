/** One run on each driver, which puts secrets and passwords wherever it can. */
import assert from "node:assert/strict";
import { selectTargets } from "../conformance/targets.ts";
import { batch } from "../support/batch.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { responseTo, stepOf } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";
import { assertNoLeak } from "./leaks.ts";

const env = {
  TOKEN: 'Zq7 "vK+9/&w<Xr>4mT8yLp2',
  KEY: "MIIEvQIBADANBgkqhkiG\n9w0BAQEFAASCBKcwggSj\nAgEAAoIBAQC7VJTUt9Us",
};
const [STRONG, FRAMED, UNUSED, SESSION] = ["c0rrect h&rse-88", "fr4med-Staple", "n3ver-Entered", "s3ssion-Cookie-77"];
const [TOKEN, PASSWORD] = ["__redacted.TOKEN__", "__redacted.typed-password__"];
const FORM = `<!doctype html><title>Sign in</title><p>Forgot a password? The demo's is in the manual.</p>
<form action="/echo"><input name="user" aria-label="User"><input name="word" id="pw" type="password" aria-label="Word">
<input id="off" type="password" disabled><button>Go</button></form>`;

const html = (body, headers = {}) => new Response(body, { headers: { "content-type": "text/html", ...headers } });
const ROUTES = {
  "/": () => html(FORM, { "set-cookie": `sid=${SESSION}; Path=/; HttpOnly` }),
  "/framed": () => html('<iframe src="/"></iframe>'),
  "/manual": () => html("The demo's password is here"),
  "/echo": async (request) => {
    const query = Object.fromEntries(new URL(request.url).searchParams);
    return html(JSON.stringify({ query, body: await request.text() }), { "x-echo": new URL(request.url).search });
  },
  "/file": () =>
    new Response(new Uint8Array([0xff, 0, ...new TextEncoder().encode(env.TOKEN)]), {
      headers: { "content-disposition": "attachment; filename=key.bin" },
    }),
};

const COMMON = {
  "the script and the page see a secret, and the record does not": {
    spec: `import { secret } from "tabspec";
      const token = secret("TOKEN");
      await tab.goto("/?t=" + encodeURIComponent(token));
      await tab.fill("[name=user]", token);
      const echoed = await tab.evaluate(async (token) => {
        console.log(token, "x".repeat(16340) + token);
        document.querySelector("p").textContent = token;
        const headers = { authorization: "Basic " + btoa("me:" + token), "x-key": btoa(token) };
        const sent = { method: "POST", headers, body: JSON.stringify({ token }) };
        return (await fetch("/echo?" + new URLSearchParams({ token }), sent)).json();
      }, token);
      assert.equal(echoed.query.token, token);
      display({ token }, await tab.observe(), await tab.ariaSnapshot(), await tab.html(), btoa("a" + token));
      console.log({ key: secret("KEY") }, params);
      await tab.evaluate((text) => text, "x".repeat(300_000) + token);
      await tab.setCookie({ name: "own", value: "abc" });
      await tab.cookies();
      return { [token]: token.length, bytes: new TextEncoder().encode(token), param: params.copy };`,
    value: { [TOKEN]: env.TOKEN.length, bytes: { $type: "bytes", value: btoa(TOKEN) }, param: TOKEN },
    check(spec, run) {
      const echo = responseTo(spec, `/echo?token=${TOKEN}`);
      assert.equal(echo.requestHeaders.authorization, "Basic __redacted__");
      assert.deepEqual(JSON.parse(run.blobText(echo.requestBody)), { token: TOKEN });
      assert.deepEqual(stepOf(spec, "tab.setCookie").args, [{ name: "own", value: "__redacted__" }]);
      const cookies = stepOf(spec, "tab.cookies").result.map(({ name, value }) => `${name}=${value}`);
      assert.deepEqual(cookies, ["own=__redacted__", "sid=__redacted__"]);
    },
  },
  "a password goes from steps, requests and their echo, however it was typed": {
    spec: `const password = ${JSON.stringify(STRONG)};
      await tab.goto("/");
      await tab.fill("#pw", password.slice(0, 4));
      await tab.type("#pw", password.slice(4, 8));
      await tab.press(password[8], { selector: "#pw" });
      await page.keyboard.press(password[9]);
      await page.keyboard.insertText(password.slice(10, 12));
      await page.keyboard.type(password.slice(12));
      assert.equal(await tab.value("#pw"), password);
      await page.keyboard.press("Enter");
      await tab.waitForUrl("/echo");
      return await tab.text();`,
    value: `{"query":{"user":"","word":"${PASSWORD}"},"body":""}`,
    check(spec) {
      const typed = spec.steps.slice(1, 7).map(({ args }) => args.find((arg) => arg !== "#pw"));
      assert.deepEqual(typed, Array(6).fill(PASSWORD));
      assert.deepEqual(spec.steps[8].args, ["Enter"]);
      assert.equal(responseTo(spec, `/echo?user=&word=${PASSWORD}`).method, "GET");
    },
  },
};

const HEADLESS = {
  "a failure hides a secret in its diff, its code frame and the page's snapshot": {
    spec: `await tab.goto("/?" + secret("TOKEN"));
      await tab.fill("[name=user]", secret("TOKEN"));
      await tab.click("#" + "x".repeat(280) + "[a='" + secret("TOKEN") + "']", { timeout: 50 }).catch(() => {});
      assert.deepEqual([secret("KEY")], [${JSON.stringify(env.TOKEN)}]);`,
    fails: /__redacted\.KEY__/,
    check: (spec) => assert.deepEqual([spec.source.redacted, spec.error.codeFrame.includes(TOKEN)], [true, true]),
  },
  "an undeclared secret says how to declare it": { spec: 'secret("HOME")', fails: /not declared[^]*--secret HOME/ },
  "a download is saved without the secret": {
    spec: `await tab.goto("/");
      const [download] = await Promise.all([tab.waitForDownload(), tab.evaluate(() => void (location.href = "/file"))]);
      await download.saveAs("saved/key.bin");
      return (await download.bytes()).length;`,
    value: env.TOKEN.length + 2,
    check: (spec, run) => assert.match(run.blobText(spec.writes[0]), /__redacted\.TOKEN__$/),
  },
  "a password is hidden in a frame, and when the call fails": {
    spec: `await tab.goto("/framed");
      await page.frames()[1].focus("#pw");
      await page.keyboard.type("${FRAMED}");
      await tab.goto("/");
      await tab.fill("#no-password", "b", { timeout: 50 }).catch(() => {});
      await tab.fill("#nothing", "c", { timeout: 50 }).catch(() => {});
      await tab.fill("#off", "${UNUSED}", { timeout: 100 });`,
    fails: /disabled/,
    check: (spec) => assert.deepEqual(spec.steps.slice(-3).map(({ args }) => args[1]), [PASSWORD, "c", PASSWORD]),
  },
  "a common password leaves other text alone": {
    spec: `await tab.goto("/");
      await tab.fill("[name=user]", "a");
      await tab.fill("#pw", "a");
      const seen = [await tab.value("#pw"), await tab.text("p")];
      await tab.click("button");
      return [...seen, new URL(tab.url()).search];`,
    value: [PASSWORD, "Forgot a password? The demo's is in the manual.", `?user=a&word=${PASSWORD}`],
    check(spec, run) {
      assert.deepEqual([spec.steps[1].args[1], spec.steps[2].args[1]], ["a", PASSWORD]);
      assert.equal(run.blobText(spec.responses[0].body), FORM);
      assert.match(run.blobText(spec.source), /user\]", "a"\);\s+await tab.fill\("#pw", "__redacted/);
    },
  },
  "an assertion shows neither a common password nor a secret": {
    spec: `await tab.goto("/");
      await expect(async () => await tab.fill("#pw", "letmein")).toPass();
      await expect(page.locator("#pw")).toHaveValue("let" + "mein");
      await expect(page.locator("#pw")).toHaveValue(secret("KEY"), { timeout: 100 });`,
    fails: /__redacted\.typed-password__/,
    check: (spec) => assert.doesNotMatch(JSON.stringify([spec.steps, spec.error.message]), /letmein/),
  },
  "a response that knew of no password stays as it was served": {
    spec: `await tab.goto("/");
      await tab.fill("#pw", "demo's password");
      await tab.goto("/manual");
      return await tab.text();`,
    value: `The ${PASSWORD} is here`,
    check: (spec, run) => assert.equal(run.blobText(responseTo(spec, "/manual").body), "The demo's password is here"),
  },
};

// Redaction is the same for every engine, so one cmux host is enough.
const targets = selectTargets();
for (const target of [...targets.filter(({ setUp }) => !setUp), ...targets.filter(({ setUp }) => setUp).slice(0, 1)]) {
  Deno.test(`redaction [${target.name}]`, async (t) => {
    const specs = batch(target.setUp ? COMMON : { ...COMMON, ...HEADLESS });
    using project = createProject({ ...specs.files, "saved/empty": "" });
    await using server = startServer(ROUTES);
    await using host = await target.setUp?.(project);
    const run = await runSpecs(project, [
      ...["--secret", "TOKEN", "--secret", "KEY", "--param", `copy=${env.TOKEN}`, "--base-url", server.origin],
      ...["--reporter", "list", "--reporter", "json=saved/report.json", ...target.args, ...host?.args ?? []],
    ], { env });
    await specs.report(t, run);
    const hidden = [env.TOKEN, env.KEY, STRONG, FRAMED, UNUSED, SESSION];
    assertNoLeak(hidden, run.output, [project.out, project.path("saved")]);
    assertExit(await cli(project, ["verify", project.out]), 0);
  });
}
