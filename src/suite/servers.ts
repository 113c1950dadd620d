/** A Playwright config's `webServer`, as ours. */
import type { Settings } from "../config/settings.ts";
import type { WebServerConfig } from "../config/web_server.ts";
import type { SuiteServer } from "../protocol/suite.ts";
import type { OpenedSuite } from "./opened_suite.ts";

function toRegExp(text: string | undefined): RegExp | undefined {
  const [, source, flags] = /^\/(.*)\/(\w*)$/s.exec(text ?? "") ?? [];
  return source === undefined ? undefined : new RegExp(source, flags!.replace(/[gy]/g, ""));
}

function toOurs(
  suite: OpenedSuite,
  { wait, stdout = "ignore", stderr = "pipe", ...rest }: SuiteServer,
): WebServerConfig {
  const given = rest as WebServerConfig;
  const label = `[${given.name ?? "WebServer"}] `;
  return {
    ...given,
    timeout: given.timeout || undefined,
    // As Playwright has it, a server is killed unless it asks for a signal.
    gracefulShutdown: given.gracefulShutdown ?? { signal: "SIGTERM", timeout: 1 },
    env: {
      ...suite.env,
      ...Object.fromEntries(Object.entries(given.env ?? {}).map(([name, value]) => [name, `${value}`])),
    },
    wait: wait && { stdout: toRegExp(wait.stdout), stderr: toRegExp(wait.stderr) },
    onAwaited: (groups) => Object.entries(groups).forEach(([name, value]) => suite.env[name.toUpperCase()] = value),
    onOutput(stream, text) {
      if ({ stdout, stderr }[stream] === "pipe") {
        suite.report({ type: "output", stream, text: text.replace(/^(?=.)/gm, label) });
      }
    },
  };
}

/** A replay needs none. */
export function serving(suite: OpenedSuite, servers: SuiteServer[]): Settings {
  const { settings } = suite.options;
  return { ...settings, webServer: settings.replay ? [] : servers.map((server) => toOurs(suite, server)) };
}
