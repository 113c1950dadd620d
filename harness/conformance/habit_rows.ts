/** Calls as agents write them from habit. Each row starts on a fresh habits.html, and gives what its calls did. */
import type { Feature } from "../../src/tab/capabilities.ts";

/** The code, a pattern for its result, and what cmux must refuse it for. The code sees a script's globals. */
export type Row = [code: string, result: unknown, needs?: Feature];

const API = "await tab.evaluate(() => fetch('api').then((got) => got.text(), () => 'failed'))";
const SENT = "await tab.evaluate(() => fetch('headers').then((got) => got.json()))";
const PICKED = "return tab.evaluate('picked')";
const DARK = "tab.evaluate(() => matchMedia('(prefers-color-scheme: dark)').matches)";
const FULL = "fullControl";

export const PLAYWRIGHT: Row[] = [
  ["await page.getByLabel('I agree').setChecked(true); return page.isChecked('#agree')", true],
  ["await page.click('#as', { trial: true }); await page.click('#ask', { noWaitAfter: true }); return clicks()", [
    "ask",
  ]],
  ["await page.dispatchEvent('#as', 'click'); return clicks()", ["as"]],
  ["await page.locator('#note').selectText(); return page.evaluate('`${getSelection()}`')", "Saved twice"],
  ["return page.locator('#note').isVisible({ timeout: 100 })", true],
  ["return (await page.locator('label').elementHandles()).length", 3],
  ["return [page.locator('p').page() === page, page.mainFrame().page() === page]", [true, true]],
  ["await page.setContent('<h2>New</h2>'); return page.innerText('h2')", "New"],
  ["await page.addScriptTag({ content: 'log.push(7)' }); return log()", [7]],
  ["await page.addStyleTag({ content: 'h1 { display: none }' }); return page.isHidden('h1')", true],
  [
    "return (await page.waitForFunction((id) => document.getElementById(id).id, 'far', { timeout: 9000 })).jsonValue()",
    "far",
  ],
  ["return failure(page.waitForFunction(() => false, null, { timeout: 50 }))", /after 50 ms/],
  ["const sent = page.waitForRequest('**/api'); await page.click('#save'); return (await sent).postData()", "x=1"],
  ["await page.click('#save'); return (await page.waitForRequest((it) => it.method() === 'POST')).url()", /api$/],
  ["const loaded = page.waitForEvent('load'); await page.reload(); return await loaded === page", true],
  ["return (await (await page.request.post(here + 'api', { data: 'a' })).json()).body", "a"],
  [
    `await page.context().addCookies([{ name: "a", value: "1", url: page.url() }]);
    const seen = await page.evaluate("document.cookie");
    await page.context().clearCookies({ name: "a" });
    return [seen, await page.evaluate("document.cookie")]`,
    ["a=1", ""],
  ],
  [
    `await page.setInputFiles("#file", { name: "m.txt", mimeType: "text/plain", buffer: new Uint8Array([104]) });
    return page.evaluate("file.files[0].text()")`,
    "h",
  ],
  ["return page.viewportSize().width === await page.evaluate('innerWidth')", true],
  ["await page.addInitScript((n) => window.early = n, 5); await page.reload(); return page.evaluate('early')", 5],
  ["await page.clock.setFixedTime(1000); return page.evaluate('Date.now()')", 1000],
  [
    `const opened = page.waitForEvent("filechooser"); await page.click("#pick");
    await (await opened).setFiles("a.txt"); ${PICKED}`,
    ["a.txt=A"],
    "fileChoosers",
  ],
  [
    `await page.context().grantPermissions(["geolocation"]); await page.setGeolocation({ latitude: 5, longitude: 6 });
    return page.evaluate(() => new Promise((go) => navigator.geolocation.getCurrentPosition((it) => go(it.coords.latitude))))`,
    5,
    FULL,
  ],
  [
    `await page.context().route("**/api", (route) => route.fulfill({ body: "shared" })); const got = ${API};
    await page.context().unroute(); return [got, page.context().pages()[0] === page]`,
    ["shared", true],
  ],
  ["await page.exposeFunction('twice', (n) => n * 2); return page.evaluate('twice(4)')", 8, FULL],
  [`await page.emulateMedia({ colorScheme: "dark" }); return ${DARK}`, true, "emulation"],
  [`await page.setExtraHTTPHeaders({ "x-a": "1" }); return (${SENT})["x-a"]`, "1", "emulation"],
  ["return `${(await page.pdf()).subarray(0, 4)}`", "%PDF", FULL],
  ["page.setDefaultTimeout(70); return failure(page.click('#none'))", /after 70 ms/],
];

export const PUPPETEER: Row[] = [
  ["return (await (await page.$('#note')).getProperty('id')).jsonValue()", "note"],
  ["await (await page.evaluateHandle(() => document.querySelector('#as'))).asElement().click(); return clicks()", [
    "as",
  ]],
  ["return page.evaluate((held) => held.n, await page.evaluateHandle(() => ({ n: 3 })))", 3],
  ["return Promise.all(['h1', '#far'].map(async (at) => (await page.$(at)).isIntersectingViewport()))", [true, false]],
  ["await page.locator('#pane').scroll({ scrollTop: 30 }); return page.evaluate('pane.scrollTop')", 30],
  ["await page.locator('#note').wait(); return failure(page.locator('#none').setTimeout(50).wait())", /no element/],
  [
    `let isAnswered = false; page.on("response", (got) => isAnswered ||= got.url().endsWith("slow"));
    await page.evaluate("void fetch('slow').then((got) => got.text())"); await page.waitForRequest("slow");
    await page.waitForNetworkIdle({ idleTime: 20 }); return isAnswered`,
    true,
  ],
  ["return page.browser() === browser && tab.page === page", true],
  [
    `const { identifier } = await page.evaluateOnNewDocument((a, b) => window.sum = a + b, 1, 2); await page.reload();
    const before = await page.evaluate("sum");
    await page.removeScriptToEvaluateOnNewDocument(identifier); await page.reload();
    return [before, await page.evaluate("window.sum ?? null")]`,
    [3, null],
    FULL,
  ],
  [
    `await page.setRequestInterception(true);
    page.on("request", (it) => it.url().endsWith("api") ? it.respond({ body: "stub" }) : it.continue());
    const stubbed = ${API};
    await page.setRequestInterception(false); page.removeAllListeners("request");
    return [stubbed, ${API}]`,
    ["stub", /GET/],
  ],
  [
    `const failed = new Promise((resolve) => page.once("requestfailed", resolve));
    await page.evaluate((url) => fetch(url).catch(() => {}), down);
    return (await failed).failure().errorText`,
    /./,
  ],
  [
    `const opened = page.waitForFileChooser(); await page.click("#pick"); const chooser = await opened;
    assert(chooser.isMultiple()); await chooser.accept(["a.txt", "b.txt"]); ${PICKED}`,
    ["a.txt=A", "b.txt=B"],
    "fileChoosers",
  ],
  [
    `await page.click("#pick"); await (await page.waitForFileChooser()).cancel(); ${PICKED}`,
    "cancelled",
    "fileChoosers",
  ],
  ["await page.tap('#as'); return wait(async () => (await clicks())[0])", "as", FULL],
  [
    "const second = await browser.newPage(); await second.goto(here); const title = await second.title(); " +
    "await second.close(); return [title, second === page]",
    ["Habits", false],
    FULL,
  ],
  [`await page.setUserAgent("Bot/1"); return (${SENT})["user-agent"]`, "Bot/1", "emulation"],
  ["await page.emulateTimezone('Asia/Tokyo'); return page.evaluate('new Date(0).getHours()')", 9, "emulation"],
  [`await page.emulateLocale("de-DE"); return page.evaluate("1.5.toLocaleString()")`, "1,5", "emulation"],
  [
    `await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]); return ${DARK}`,
    true,
    "emulation",
  ],
  ["await page.emulateMediaType('print'); return (await page.styles('#note')).color", "rgb(9, 9, 9)", "emulation"],
  [
    `await page.setOfflineMode(true); const got = ${API}; await page.setOfflineMode(false); return got`,
    "failed",
    "emulation",
  ],
  [
    `await page.authenticate({ username: "u", password: "p" }); return (await page.goto(here + "private")).status()`,
    200,
    "emulation",
  ],
  [
    `await page.setJavaScriptEnabled(false); await page.reload(); await page.setJavaScriptEnabled(true);
    const without = await page.evaluate("typeof picked"); await page.reload();
    return [without, await page.evaluate("typeof picked")]`,
    ["undefined", "object"],
    "emulation",
  ],
];

export const OH_MY_PI: Row[] = [
  ["await tab.fill('label/Email', 'a'); return [await tab.value('#email'), await tab.value('#again')]", ["a", ""]],
  [
    `for (const at of ['role/button[name="save"]', 'role/button[name="Save"]', "testid/saver", "title/keep", "alt/logo"]) {
      await tab.click(at);
    }
    return clicks()`,
    ["as", "save", "save", "save", "logo"],
  ],
  [
    `await tab.evaluate(() => void document.body.append(Object.assign(document.createElement("iframe"), { src: "inner" })));
    return (await tab.frame(here + "inner")).text("p")`,
    "Inside",
  ],
  ["return tab.attr('placeholder/you@', 'id')", "email"],
  ["const { x, y } = await tab.box('#as'); await tab.clickAt(x + 3, y + 3); return clicks()", ["as"]],
  [
    `const { x, y } = await tab.box("#as");
    await tab.mouseMove(x + 3, y + 3, { steps: 2 }); await tab.mouseDown(); await tab.mouseUp(); return clicks()`,
    ["as"],
  ],
  ["await tab.focus('#email'); await tab.keyDown('a'); await tab.keyUp('a'); return tab.value('#email')", "a"],
  ["await tab.wheel(0, 200); return wait(() => tab.evaluate('scrollY === 200'), { interval: 10 })", true],
  ["return failure(wait(() => false, { timeout: 50 }))", /falsy value \(timed out after 50 ms/],
  ["return tab.styles('#note', ['color', 'fontWeight'])", { color: "rgb(1, 2, 3)", fontWeight: "400" }],
  [
    `await tab.waitForText("Saved twice", { exact: true });
    return failure(tab.waitForText("Saved", { exact: true, timeout: 50 }))`,
    /timed out/,
  ],
  ["return [await tab.pushState('next'), tab.url(), await log()]", [/\/next$/, /\/next$/, ["popstate"]]],
  ["await tab.setDialogs('accept'); await tab.click('#ask'); return log()", [true]],
  ["await tab.click('#get'); await tab.waitForDownload(); return (await tab.downloads())[0].text()", "hi"],
  [
    `await tab.setStorage("local", "a", { n: 1 }); await tab.setStorage("session", { b: "2" });
    const stored = [await tab.evaluate("localStorage.a"), await tab.storage("session", { key: "b" })];
    await tab.clearStorage("session");
    return [stored, await tab.storage("session")]`,
    [['{"n":1}', "2"], {}],
  ],
  [
    `await tab.setCookies({ name: "a", value: "1" }, { name: "b", value: "2" }); await tab.clearCookies({ names: ["a"] });
    return (await tab.cookies({ urls: [tab.url()] })).map(({ name }) => name)`,
    ["b"],
  ],
  [
    `await tab.route("**/api", { body: { a: 1 } }); const stubbed = ${API};
    await tab.route("**/api", { abort: true }); const aborted = ${API};
    const { length } = await tab.routes(); await tab.unroute();
    return [stubbed, aborted, length, ${API}]`,
    ['{"a":1}', "failed", 2, /GET/],
  ],
  [
    "const { id } = await tab.addInitScript('window.early = 1'); await tab.reload(); " +
    "return [await tab.evaluate('early'), (await tab.initScripts())[0].id === id]",
    [1, true],
  ],
  [
    `const size = () => tab.evaluate(() => document.querySelectorAll("*").length), before = await size();
    await tab.highlight("#save"); return await size() > before`,
    true,
  ],
  [
    `await tab.setStorage("local", "kept", "1"); await tab.saveState("state.json"); await tab.setStorage("local", "kept", "2");
    await tab.loadState("state.json"); await tab.reload(); return tab.storage("local", { key: "kept" })`,
    "1",
    FULL,
  ],
  [
    `await tab.clipboardWrite("one"); await tab.focus("#email"); await tab.clipboardPaste(); await tab.type("#email", "!");
    await tab.selectText("#email"); await tab.clipboardCopy(); return tab.clipboardRead()`,
    { text: "one!" },
    FULL,
  ],
  [
    `await tab.emulate({ geolocation: { latitude: 1, longitude: 2 }, colorScheme: "dark" });
    const at = () => new Promise((go, stop) => navigator.geolocation.getCurrentPosition((it) => go(it.coords.latitude), stop));
    return [await tab.evaluate(at), await ${DARK}]`,
    [1, true],
    "emulation",
  ],
  [
    `assert((await tab.devices()).includes("iPhone 13")); await tab.emulate({ device: "iPhone 13" }); await tab.reload();
    return tab.evaluate(() => [navigator.userAgent, devicePixelRatio, navigator.maxTouchPoints > 0, innerWidth])`,
    // A phone lays a page without a viewport tag out this wide.
    [/iPhone/, 3, true, 980],
    "emulation",
  ],
];
