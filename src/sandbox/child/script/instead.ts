/** What a script can use in place of the members that people look for, from oh-my-pi, puppeteer or Playwright. */

const IN_A_TEST = 'a file with test("…", async ({ page }) => …), whose page is Playwright\'s';

/** Each advice, and the names that get it. */
const ADVICE: Record<string, string> = {
  "tab.goto(url)": "navigate open visit",
  "--replay <dir>": "routeFromHAR",
  "wait(ms), which is a global": "sleep",
  "text(selector)": "getText",
  "value(selector)": "getValue",
  "title()": "getTitle",
  "url()": "getUrl",
  "ariaSnapshot()": "snapshot accessibility",
  "waitFor(selector)": "find waitForElement",
  "$(selector)": "querySelector",
  "$$(selector)": "querySelectorAll",
  '$$("xpath/…")': "$x",
  'waitFor("xpath/…")': "waitForXPath",
  'click() on the submit button, or press("Enter")': "submit",
  "uploadFile(selector, path)": "upload",
  "tab.waitForPopup()": "waitForTarget",
  "browser.newPage()": "newPage",
  "browser.pages()": "tabs targets",
  "page.context()": "browserContext defaultBrowserContext contexts",
  "readyInfo(), which has the targetId": "name target",
  "{ timeout } on a call": "signal getDefaultTimeout getDefaultNavigationTimeout",
  "dialogs() for those that have been answered. None stays open": "dialog",
  'setDialogPolicy("accept", { promptText }) before the action, since no dialog stays open': "handleDialog",
  "expect(tab).toHaveScreenshot(name)": "diffScreenshot",
  "screenshot(), or tabspec report, which shows each step":
    "recordStart recordStop recordRestart recording record screencast video traceStart traceStop tracing",
  "--record <dir>, which writes a HAR file for each spec": "harStart harStop",
  "evaluate(() => performance.getEntries().map((entry) => entry.toJSON()))": "metrics vitals profileStart profileStop",
  'addScriptTag({ path: "node_modules/axe-core/axe.min.js" }), then evaluate(() => axe.run())': "a11y",
  "ariaSnapshot() for what React has rendered, or evaluate()":
    "reactEnable reactTree reactInspect reactRenders reactSuspense",
  "evaluate(), to reach the page's own tools": "webmcp webmcpList webmcpInvoke webmcpEvents",
  "--allow-host, which sets them for the run": "allowedDomains",
  "exposeFunction(name, fn)": "exposeBinding",
  "setOfflineMode(true), or a route() whose handler waits": "emulateNetworkConditions",
  "tap(selector)": "touchscreen touchStart touchMove touchEnd",
  "dragTo(target)": "drop dragEnter dragOver dragAndDrop",
  "boundingBox()": "clickablePoint boxModel",
  "the handle itself, which has a locator's calls": "asLocator toElement",
  "evaluate(fn)": "map",
  "or(other)": "race",
  "click({ force: true }) to skip the checks":
    "setVisibility setWaitForEnabled setEnsureElementIsInTheViewport setWaitForStableBoundingBox",
  "--headed": "pause",
  [IN_A_TEST]: "newContext createBrowserContext createCDPSession newCDPSession coverage workers routeWebSocket " +
    "addLocatorHandler removeLocatorHandler",
};

export const INSTEAD: Record<string, string> = Object.fromEntries(
  Object.entries(ADVICE).flatMap(([advice, names]) => names.split(" ").map((name) => [name, advice])),
);
