/** The specs of a round, and the page that they work on. */
import { BUTTONS } from "./plan.ts";

export const OWN_FLAW = /meant to fail|#alarm/;
export const CONNECTION_LOST = "the connection was lost";

/** Each click has a token of its own, which tells a second click from a request that the browser sent again. */
export const PAGE = `<!doctype html><title>Shop</title><link rel="icon" href="data:,">
<p id="alarm">Always here</p><input id="note">
${BUTTONS.map((id) => `<button id="${id}">${id}</button>`).join("")}
<script>
  for (const button of document.querySelectorAll("button")) button.onclick = async () => {
    const query = location.pathname.endsWith(".html") ? "" : "?" + new URLSearchParams({
      note: note.value,
      token: Math.random(),
    });
    const answer = await fetch(button.id + query, { method: query ? "POST" : "GET" })
      .then((response) => response.text()).catch(() => "");
    // WebKitGTK gives a page half of a body as if it were all.
    const text = answer.endsWith(".") ? answer : "${CONNECTION_LOST}";
    document.body.append(Object.assign(document.createElement("p"), { id: button.id + "-done", textContent: text }));
  };
</script>`;

export const offlineReceipt = (name, button) => `receipt-${name}-${button}.`;

const DIALECTS = {
  script: {
    open: (url, name) => `await tab.goto("${url}"); await tab.type("#note", "${name}");`,
    press: (id) => `await tab.click("#${id}"); keep(await tab.text("#${id}-done"));`,
    picture: "await tab.screenshot({ silent: true });",
    asserts: `assert.equal(await tab.title(), "Bank", "meant to fail");`,
    denies: `assert.equal(await tab.count("#alarm"), 0, "meant to fail");`,
  },
  module: {
    open: (url, name) => `await page.goto("${url}"); await page.locator("#note").pressSequentially("${name}");`,
    press: (id) => `await page.locator("#${id}").click(); keep(await page.locator("#${id}-done").textContent());`,
    picture: "await page.screenshot();",
    asserts: `expect(await page.title(), "meant to fail").toBe("Bank");`,
    denies: `await expect(page.locator("#alarm")).toBeHidden({ timeout: 200 });`,
  },
};

/** The flaw `denies` would go unnoticed on a blank page or an error page. */
function bodyOf({ name, isOffline, flaw, takesPicture }, form, origin) {
  const dialect = { ...DIALECTS[form], throws: `throw new Error("meant to fail");` };
  return [
    `const keep = (text) => { if (!text.startsWith("receipt-")) throw new Error(text); console.log(text); };`,
    dialect.open(isOffline ? `/${name}/page.html` : `${origin}/${name}/page`, name),
    ...BUTTONS.map(dialect.press),
    takesPicture ? dialect.picture : "",
    flaw ? dialect[flaw] : "",
  ].join("\n");
}

/** It works in the third of three contexts. */
function amongContexts(body) {
  return `async ({ page: first, browser }) => {
    const contexts = [await browser.newContext(), await browser.newContext()];
    const [second, page] = [await contexts[0].newPage(), await contexts[1].newPage()];
    await Promise.all([first.goto("/"), second.goto("/")]);
    ${body}
    for (const context of contexts) await context.close();
  }`;
}

function sourceOf({ form, specs }, origin) {
  if (form === "script") return bodyOf(specs[0], form, origin);
  const tests = specs.map((spec) => {
    const body = bodyOf(spec, form, origin);
    return `test("${spec.name}", ${spec.hasMoreContexts ? amongContexts(body) : `async ({ page }) => {\n${body}\n}`});`;
  });
  return [`import { expect, test } from "tabspec";`, ...tests].join("\n");
}

export function workspaceFor(files, origin) {
  const offline = files.flatMap(({ specs }) => specs).filter(({ isOffline }) => isOffline);
  return Object.fromEntries([
    ["tabspec.json", {}],
    ["site/index.html", PAGE],
    ...files.map((file) => [file.path, sourceOf(file, origin)]),
    ...offline.flatMap(({ name }) => [
      [`site/${name}/page.html`, PAGE],
      ...BUTTONS.map((button) => [`site/${name}/${button}`, offlineReceipt(name, button)]),
    ]),
  ]);
}
