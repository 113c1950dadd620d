/** What a script and a module have in common: a bundle that is evaluated once, and the host's messages. */
import type { HostMessage } from "../../protocol/messages.ts";
import { ASSERTS } from "./assertions.ts";
import { fetchLibraryFor } from "./expect/library.ts";
import { watchFloatingCall } from "./floating_calls.ts";
import type { Host } from "./host.ts";
import { nodeBuiltin } from "./node_builtins.ts";
import { nameBundle } from "./stack.ts";
import { keptVariables, offerVariables } from "./variables.ts";

export interface Program {
  onMessage(message: HostMessage): void;
  /** An error that nobody caught. @param remark Says how it came, if that is not plain. */
  onUncaught(thrown: unknown, remark?: string): void;
  onExit(error: Error): void;
}

type Main = (scope: object) => Promise<unknown>;

const evaluateGlobally = eval;

/** Tests that are only registered would never run, and the spec would pass. */
export function refuseTestRunner(): never {
  throw new Error(
    "Cannot register a test with this runner, or in a file that uses tab or page at its top level\n" +
      'Next: In a spec file, use Deno.test or { test } from "tabspec", and use the tab only inside tests. ' +
      "Or write the steps at the top level",
  );
}

/** @param ours What `import … from "tabspec"` gives. @returns The function that holds the file's top level. */
export async function evaluateBundle(code: string, host: Host, ours: object): Promise<Main> {
  let main: Main | undefined;
  const builtin = (name: string) => {
    if (name === "node:test") refuseTestRunner();
    const found = name === "tabspec" ? ours : ASSERTS[name] ?? nodeBuiltin(name);
    if (!found) throw new Error(`Cannot import "${name}": Deno has no such built-in module`);
    return found;
  };
  await fetchLibraryFor(code, host);
  // `with` slows the look-up of every global, so it is there only when it is needed.
  const earlier = Object.getOwnPropertyNames(keptVariables).length ? "with (__kept) " : "";
  const body = `async function (__tabspec) { "use strict";\n${code}\n}`;
  await evaluateGlobally(`(__kept) => { ${earlier}return ${body} }\n//# sourceURL=${nameBundle(code)}`)(keptVariables)(
    {
      register: (found: Main) => main = found,
      builtin,
      keep: offerVariables,
      watch: watchFloatingCall,
    },
  );
  return main!;
}
