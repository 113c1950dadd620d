/** The names that every script can use. */
import type { HostMessage } from "../messages.ts";
import { ASSERTS } from "./assertions.ts";
import type { ScriptObjects } from "./objects.ts";
import { display } from "./output.ts";

function secretNamed(name: unknown, secrets: Map<string, string>): string {
  if (typeof name !== "string" || !/^[A-Za-z_]\w*$/.test(name)) {
    throw new TypeError(
      'Cannot get a secret without its name\nNext: Name an environment variable, as in secret("TOKEN")',
    );
  }
  const value = secrets.get(name);
  if (value !== undefined) return value;
  const declared = secrets.size ? ` (declared: ${[...secrets.keys()].join(", ")})` : "";
  throw new Error(
    `Cannot get the secret "${name}": it was not declared${declared}\n` +
      `Next: Set that environment variable and pass --secret ${name}, or add "secrets": ["${name}"] to tabspec.json`,
  );
}

export function makeScope(objects: ScriptObjects, run: Extract<HostMessage, { type: "run" }>): Record<string, unknown> {
  const global = (member: string) => (...args: unknown[]) => objects.host.call({ kind: "global" }, member, args);
  const { tab } = run.state;
  return {
    tab: objects.adopt({ kind: "tab", tab }),
    page: objects.adopt({ kind: "page", tab }),
    browser: objects.browser(run.endpoint),
    assert: ASSERTS["node:assert/strict"],
    wait: global("wait"),
    display,
    console,
    read: Object.assign(global("read"), { json: global("read.json"), bytes: global("read.bytes") }),
    params: run.params,
    secret: (name: unknown) => secretNamed(name, new Map(run.secrets)),
  };
}
