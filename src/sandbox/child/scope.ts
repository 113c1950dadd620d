/** The names that every script can use. */
import type { Source } from "../../protocol/messages.ts";
import { GLOBAL } from "../../protocol/objects.ts";
import { ASSERTS } from "./assertions.ts";
import { makeExpect } from "./expect/mod.ts";
import type { Host } from "./host.ts";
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
export function commonScope(host: Host, { params, secrets }: Omit<Source, "code">): Record<string, unknown> {
  const global = (member: string) => (...args: unknown[]) => host.call(GLOBAL, member, args);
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
      get: (_, name) => typeof name === "string" && name !== "then" ? global(`tool.${name}`) : undefined,
    }),
    secret: (name: unknown) => secretNamed(name, new Map(secrets)),
  };
}
