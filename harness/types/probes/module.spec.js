import { test } from "tabspec";
import { list } from "./list.js";

test("lists the members of test", async ({ browser, playwright }, info) => {
  list("T.TestType", test);
  list('T.TestType["describe"]', test.describe);
  list("T.Browser", browser);
  list("T.Playwright", playwright);
  list("T.Selectors", playwright.selectors);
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
  list("T.JSHandle", await page.evaluateHandle("({})"));
  list("T.Clock", page.clock);
  list("T.PageStorage", page.localStorage);
  const after = async (event, code) => (await Promise.all([page.waitForEvent(event), page.evaluate(code)]))[0];
  list("T.PageMessage", await after("console", "console.log(1)"));
  list("T.Worker", await after("worker", 'void new Worker("data:text/javascript,setInterval(Date, 1e6)")'));
  list("T.WebSocket", await after("websocket", "void new WebSocket(location.origin)"));
  const routed = Promise.withResolvers();
  await page.routeWebSocket("/routed", routed.resolve);
  await page.evaluate('void new WebSocket("/routed")');
  list("T.WebSocketRoute", await routed.promise);
  list(
    "T.FileChooser",
    await after("filechooser", 'Object.assign(document.createElement("input"), { type: "file" }).click()'),
  );
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
  list("T.Download", download);
});
