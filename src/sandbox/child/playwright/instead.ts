const OWN_PAGE = "the test's own page. For another user, write another test with its own storageState";

/** For what Playwright has and a module's page lacks. */
export const INSTEAD: Record<string, string> = {
  newPage: OWN_PAGE,
  newContext: OWN_PAGE,
  routeFromHAR: "--replay <dir>",
  evaluateHandle: "locator.elementHandle() for an element, or evaluate() for data",
  getProperty: "evaluate((element) => element.property)",
  tap: "click()",
  clock: '"clock" in tabspec.json, or addInitScript()',
  exposeFunction: 'console.log() in the page, and page.on("console")',
  exposeBinding: 'console.log() in the page, and page.on("console")',
  addScriptTag: "addInitScript({ path }) or evaluate()",
  addStyleTag: "evaluate(), or the style option of screenshot()",
  addLocatorHandler: "a step that dismisses the overlay",
  setOffline: 'route("**", (route) => route.abort())',
  createReadStream: "path(), and read() that",
  pause: "--headed",
  tracing: "tabspec report, which shows each step",
};
