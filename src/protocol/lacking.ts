/** The members of Playwright's objects that ours lack, by class. A test holds this against both sets of types. */
export const LACKING_MEMBERS: Record<string, string[]> = {
  Browser: ["bind", "newBrowserCDPSession", "startTracing", "stopTracing", "unbind"],
  BrowserContext: ["credentials", "debugger", "tracing"],
  Page: ["cancelPickLocator", "pause", "pickLocator", "screencast", "webmcp"],
  Frame: ["webmcp"],
  APIRequestContext: ["tracing"],
  BrowserType: ["connect", "connectOverCDP", "executablePath", "launchPersistentContext", "launchServer"],
};
