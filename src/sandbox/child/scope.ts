/** The names that every script can use. */
import type { HostMessage } from "../messages.ts";
import { ASSERTS } from "./assertions.ts";
import type { ScriptObjects } from "./objects.ts";
import { display } from "./output.ts";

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
  };
}
