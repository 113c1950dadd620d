const THE_REPORT = "tabspec report, which shows each step";

/** For what Playwright has and a module's page lacks. */
export const INSTEAD: Record<string, string> = {
  setStorageState: "browser.newContext({ storageState })",
  coverage: "--affected, if it is to skip tests",
  pause: "--headed",
  highlight: THE_REPORT,
  tracing: THE_REPORT,
  video: THE_REPORT,
};
