/** The names that every script can use. */
import type { GivenTab, Source } from "../messages.ts";
import { ASSERTS } from "./assertions.ts";
import { makeExpect } from "./expect/mod.ts";
import type { Host } from "./host.ts";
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

/** Those that need no tab. */
export function commonScope(host: Host, { params, secrets }: Source): Record<string, unknown> {
  const global = (member: string, mustFinish = false) => (...args: unknown[]) =>
    host.call({ kind: "global" }, member, args, undefined, { mustFinish });
  const assert = ASSERTS["node:assert/strict"];
  return {
    assert,
    expect: makeExpect(host),
    wait: global("wait"),
    display,
    console: Object.assign(console, { assert }),
    read: Object.assign(global("read"), { json: global("read.json"), bytes: global("read.bytes") }),
    params,
    tool: new Proxy({}, {
      get: (_, name) => typeof name === "string" && name !== "then" ? global(`tool.${name}`, true) : undefined,
    }),
    secret: (name: unknown) => secretNamed(name, new Map(secrets)),
  };
}

export function tabScope(objects: ScriptObjects, { state: { tab }, endpoint }: GivenTab): Record<string, unknown> {
  return {
    tab: objects.adopt({ kind: "tab", tab }),
    page: objects.adopt({ kind: "page", tab, ...objects.vocabulary.playwright && { playwright: true } }),
    browser: objects.browser(endpoint),
  };
}
