import type { Handle, Scope, Screenshot, ScriptResponse, Tab } from "tabspec";
import { is } from "./same.ts";

declare module "tabspec" {
  interface Params {
    user: string;
  }
}

is<void>()(await tab.goto("/", { waitUntil: "networkidle0" }));
is<ScriptResponse | null>()(await page.goto("/"));
is<Tab>()(await tab.waitForEvent("popup"));
is<Handle>()(await tab.waitFor("a", { visible: true }));
is<Handle | null>()(await tab.waitFor("a", { state: "detached" }));
is<string>()(await tab.ref("e5").text());
is<Screenshot>()(await tab.screenshot());
is<Screenshot>()(await tab.getByRole("img").first().screenshot());
is<string>()(await page.screenshot({ encoding: "base64" }));
is<string>()((await page.locator("img").screenshot()).toString("base64"));
is<{ id: number }>()(await read.json<{ id: number }>("user.json"));
is<string>()(params.user);
is<unknown>()(params.other);
await tab.selectOption("select", "a", { label: "B" });
await tab.route("/api", async (route) => await route.fulfill({ response: await route.fetch(), json: {} }));
tab.on("dialog", (dialog) => dialog.accept()).on("pageerror", (error) => display(error.message));

const link = await page.$("a");
assert(link);
is<number>()(await tab.evaluate((a, b) => Promise.resolve(a + b.length), 1, "two"));
is<string>()(await tab.evaluate(({ element }) => element.innerText, { element: link }));
is<number>()(await tab.evaluate((date) => date.getTime(), new Date()));
is<unknown>()(await tab.evaluate("1 + 1"));
is<number>()(await tab.evaluate<number>("(n) => n", 1));
is<string>()(await page.$eval("input", (input: HTMLInputElement) => input.value));
is<string[]>()(await page.$$eval("li", (items, end) => items.map((item) => item.innerText + end), "."));
is<string>()(await tab.waitForFunction(() => document.body.getAttribute("id")));
is<true>()(await (await page.waitForFunction((n) => n > 1, {}, 2)).jsonValue());

// @ts-expect-error: no such call
await tab.navigate("/");
// @ts-expect-error: the value is missing
await tab.fill("input");
// @ts-expect-error: no such option
await tab.click("a", { forse: true });
// @ts-expect-error: an id is not a selector
await tab.click(5);
// @ts-expect-error: a handle takes no selector
await link.click("a");
// @ts-expect-error: no such state
await tab.goto("/", { waitUntil: "idle" });
// @ts-expect-error: only page.screenshot() has it
await tab.screenshot({ encoding: "base64" });
// @ts-expect-error: the argument is of another type
await tab.evaluate((n: number) => n, "1");
// @ts-expect-error: the argument is missing
await tab.evaluate((n: number) => n);
// @ts-expect-error: no such event
tab.on("loaded", () => {});
// @ts-expect-error: a dialog that was waited for has been answered
(await tab.waitForDialog()).accept();
// @ts-expect-error: it is not awaited
assert.match(tab.title(), /Home/);

export default async ({ tab, secret }: Scope) => await tab.fill("input", secret("TOKEN"));
