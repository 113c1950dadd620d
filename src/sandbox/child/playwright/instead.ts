const THE_REPORT = "tabspec report, which shows each step";

/** For what Playwright has and a module's page lacks. */
export const INSTEAD: Record<string, string> = {
  routeWebSocket: "a server of your own, and the websocket event to watch it",
  pause: "--headed",
  tracing: THE_REPORT,
};
