/** The names that every script can use. */
import type { Source } from "../../protocol/messages.ts";
import { GLOBAL } from "../../protocol/objects.ts";
import { ASSERTS } from "./assertions.ts";
import { makeExpect } from "./expect/mod.ts";
import { type Host, standIn } from "./host.ts";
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

/** The host keeps the time and asks for each try. The value stays here, since it may be anything. */
function waitUntil(host: Host, predicate: () => unknown, options: unknown[]): Promise<unknown> {
  let value: unknown;
  const attempt = standIn(predicate, async () => value = await predicate());
  return host.call(GLOBAL, "wait.until", [attempt, ...options], () => value, { name: "wait", encloses: attempt });
}

/** Those that need no tab. */
export function commonScope(host: Host, { params, secrets }: Omit<Source, "code">): Record<string, unknown> {
  const global = (member: string) => (...args: unknown[]) => host.call(GLOBAL, member, args);
  const assert = ASSERTS["node:assert/strict"];
  return {
    assert,
    expect: makeExpect(host),
    wait: (...args: unknown[]) =>
      typeof args[0] === "function"
        ? waitUntil(host, args[0] as () => unknown, args.slice(1))
        : global("wait")(...args),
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
