import { list } from "./list.js";

export default async (scope) => {
  list("T.Scope", scope);
  list("T.Tab", tab);
  list("T.ScriptPage", page);
  list("T.ScriptBrowser", browser);
  list("T.Keyboard", tab.keyboard);
  list("T.Mouse", tab.mouse);
  list("T.WebStorage", tab.localStorage);
  list("T.Read", read);
  list("T.Expect", expect);
  list('T.Expect["not"]', expect.not);
  // Node's deprecated members are left undeclared.
  list("T.Assert", assert, ["length", "name", "prototype", "CallTracker", "Assert"]);

  await tab.route("/index.html", (route) => {
    list("T.ScriptRoute", route);
    return route.continue();
  });
  const response = await page.goto("/index.html");
  list("T.ScriptResponse", response);
  list("T.ScriptRequest", response.request());
  list("T.ScriptFrame", tab.mainFrame());
  list("T.ScriptLocator", page.locator("a"));
  list("T.TabLocator", tab.locator("a"));
  list("T.Handle", await page.$("a"));
  list("T.ValueHandle", await page.evaluateHandle("window"));
  list("T.ScriptContext", page.context());
  list("T.ScriptRequests", page.request);
  list("T.Boxed<1>", await page.waitForFunction("1"));
  list("T.Screenshot", await tab.screenshot({ silent: true }));
  const observation = await tab.observe();
  list("T.Observation", observation);
  const pending = tab.id(observation.elements[0].id);
  list("Omit<T.PendingHandle, keyof Promise<1>>", pending, ["then", "catch", "finally", "call"]);
  await pending;

  tab.on("console", (message) => list("T.ConsoleMessage", message));
  tab.on("dialog", (dialog) => list("T.Dialog", dialog));
  await tab.click("button");
  list("T.AnsweredDialog", await tab.waitForDialog());
  await tab.evaluate(() => Object.assign(document.createElement("input"), { type: "file" }).click());
  list("T.ScriptFileChooser", await tab.waitForFileChooser());
  await tab.click("a");
  list("T.ScriptDownload", await tab.waitForDownload());
};
