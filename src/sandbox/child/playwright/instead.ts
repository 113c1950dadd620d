const THE_REPORT = "tabspec report, which shows each step";

/** For what Playwright has and a module's page lacks. */
export const INSTEAD: Record<string, string> = {
  pause: "--headed",
  tracing: THE_REPORT,
};
