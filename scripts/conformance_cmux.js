// `npm run conformance:cmux [-- groups]`: the conformance suite, against the cmux that `tabspec run` would find.
import { readdirSync } from "node:fs";
import process from "node:process";
import { denoPath, root, run } from "./child.js";
import { build, tabspec } from "./set_up.js";

process.chdir(root);
const groups = readdirSync("harness/conformance").flatMap((name) => /^(?!judge)(.+)_test\.ts$/.exec(name)?.[1] ?? []);
const asked = process.argv.slice(2);
const unknown = asked.find((group) => !groups.includes(group));
if (unknown !== undefined) {
  console.error(`Cannot run the group "${unknown}": the groups are ${groups.join(", ")}`);
  process.exit(2);
}

await build();
// One message about a cmux that is out of reach serves better than hundreds.
const EXIT_ENVIRONMENT = 3;
if (await run(tabspec, ["run", "--driver", "cmux", "specs/sign_in.spec.ts"]) === EXIT_ENVIRONMENT) {
  process.exit(EXIT_ENVIRONMENT);
}

const files = (asked.length ? asked : groups).map((group) => `harness/conformance/${group}_test.ts`);
process.exitCode = await run(denoPath(), ["test", "--allow-all", "--no-check", ...files], {
  env: { ...process.env, TABSPEC_TARGETS: "cmux-app" },
});
