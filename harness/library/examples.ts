/** The examples of docs/reference/library.md, as programs that embed the built library. */
import assert from "node:assert/strict";
import { startCli } from "../support/cli.ts";
import { assertExit, eventually } from "../support/expect.ts";
import { assertAllEnded, descendantsOf } from "../support/processes.ts";
import { link } from "../support/project.ts";
import { ROOT } from "../types/installed.ts";

export const EXAMPLES = [
  ...Deno.readTextFileSync(`${ROOT}docs/reference/library.md`).matchAll(/^```ts.*\n([^]*?)^```/gm),
]
  .map(([, code]) => code);

export function installLibrary(project) {
  project.write({ "package.json": { dependencies: { tabspec: "*" } }, "node_modules/tabspec": link(ROOT) });
}

/** It must also end by itself, and leave no process. */
export async function assertPrintsAsShown(project, code, args = [], env = {}) {
  const name = `example${EXAMPLES.indexOf(code)}.ts`;
  project.write({ [name]: code });
  const wrap = () => [Deno.execPath(), "run", "-A", name, ...args];
  await using program = startCli(project, [], { wrap, env: { ...env, NO_COLOR: "1" } });
  let hasEnded = false;
  program.done.then(() => hasEnded = true);
  await eventually(() => assert(hasEnded || program.seen.stdout), Infinity);
  const started = descendantsOf(program.pid);
  const result = await program.done;
  assertExit(result, 0);
  const shown = [...code.matchAll(/^console\.log\(.*\); \/\/ (.*)$/gm)].map(([, line]) => `${line}\n`);
  assert.equal(result.output, shown.join(""));
  await assertAllEnded(project, started);
  assert.deepEqual(project.profiles(), []);
}
