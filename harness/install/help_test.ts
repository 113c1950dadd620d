import assert from "node:assert/strict";
import { cli } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";

const textOf = (path) => Deno.readTextFileSync(new URL(`../../${path}`, import.meta.url));

Deno.test("every command has help with an example that uses its own flags, and answers a slip with a suggestion", async () => {
  using project = createProject();
  const overview = await cli(project, ["--help"]);
  const commands = /Commands:\n([^]*?)\n\n/.exec(overview.stdout)[1].match(/(?<=^ {2})\S+/gm);
  assert(commands.includes("run") && commands.includes("doctor"));

  for (const command of commands) {
    const [help, slip] = await Promise.all(["--help", "--hlep"].map((flag) => cli(project, [command, flag])));
    assertExit(help, 0);
    const [reference, example] = help.stdout.split("\nExample:\n");
    assert(reference.startsWith(`Usage: tabspec ${command}`), help.stdout);
    const used = example.split(`tabspec ${command}`)[1].match(/--[a-z-]+/g) ?? [];
    assert.deepEqual(used.filter((flag) => !reference.includes(`\n  ${flag} `)), [], help.stdout);
    assertExit(slip, 2);
    assert.match(slip.stderr, /Did you mean --help\?/);
  }
});

Deno.test("the config's JSON Schema describes every key, at every depth", () => {
  const keys = [];
  const schema = JSON.parse(textOf("dist/tabspec.schema.json"), (name, value) => {
    if (name === "properties") keys.push(...Object.entries(value));
    return value;
  });
  assert.deepEqual(keys.filter(([, { description }]) => !description).map(([key]) => key), []);
  assert.equal(schema.additionalProperties, false);
  assert.deepEqual(schema.properties.driver.enum.filter((name) => /headless|cmux/.test(name)), ["headless", "cmux"]);
  assert.deepEqual(schema.properties.webServer.anyOf.map(({ type }) => type), ["object", "array"]);
});
