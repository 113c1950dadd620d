import { test } from "tabspec";
import { list } from "./list.js";

test("lists the members of test", async ({ browser }, info) => {
  list("T.TestType", test);
  list('T.TestType["describe"]', test.describe);
  list("T.ScriptBrowser", browser);
  list("T.TestInfo", info);
  await test.step("step", (step) => list("T.TestStepInfo", step));
});

test("lists the members of Playwright's dialect", async ({ page, context, request }) => {
  list("T.Page", page);
  list('T.Page["keyboard"]', page.keyboard);
  list('T.Page["mouse"]', page.mouse);
  list("T.BrowserContext", context);
  list("T.APIRequestContext", request);
  list("T.APIResponse", await request.get("/file.txt"));

  await page.route("/index.html", (route) => {
    list("T.Route", route);
    return route.continue();
  });
  const response = await page.goto("/index.html");
  list("T.Response", response);
  list("T.Request", response.request());
  list("T.Frame", page.mainFrame());
  // One kind of object serves as both.
  list("T.Locator", page.locator("a"), ["owner"]);
  list("(T.Locator & T.FrameLocator)", page.frameLocator("iframe"));
  list("T.ElementHandle", await page.$("a"));
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
  list("T.Download", download);
});
