/** The type of each kind of object of each dialect. */
export const TYPES: Record<"script" | "playwright", Record<string, string[]>> = {
  script: {
    tab: ["T.Tab"],
    page: ["T.ScriptPage"],
    frame: ["T.ScriptFrame"],
    handle: ["T.Handle"],
    locator: ["T.ScriptLocator", "T.TabLocator"],
    response: ["T.ScriptResponse"],
    download: ["T.ScriptDownload"],
    route: ["T.ScriptRoute"],
    browser: ["T.ScriptBrowser"],
  },
  playwright: {
    page: ["T.Page"],
    frame: ["T.Frame"],
    handle: ["T.ElementHandle"],
    value: ["T.JSHandle"],
    worker: ["T.Worker"],
    locator: ["T.Locator"],
    response: ["T.Response"],
    download: ["T.Download"],
    route: ["T.Route"],
    context: ["T.BrowserContext"],
    request: ["T.APIRequestContext"],
  },
};
