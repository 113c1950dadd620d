import assert from "node:assert/strict";
import { runSpecs, TABSPEC } from "../support/cli.ts";
import { assertFailed, assertLike, assertPassed, having } from "../support/expect.ts";
import { createProject, specFiles } from "../support/project.ts";
import { gate } from "../support/routes.ts";
import { digestOf, readRunFolder } from "../support/run_folder.ts";
import { startServer } from "../support/server.ts";

const { Gates, run } = await import(new URL("../../dist/runner.js", import.meta.url).href);
const outcomes = (spec) => spec.reads.map(({ path, speculation }) => `${path} ${speculation}`);

Deno.test("the record gives each read's outcome, and --no-speculate changes nothing else", async () => {
  using project = createProject({
    "tabspec.json": { approvals: { "private/**": "deny", "private/open.txt": "allow", "maybe.txt": "ask" } },
    "a.json": [1],
    "logo.svg": "<svg/>",
    "b.txt": "b",
    "never.txt": "never",
    "private/key.txt": "key",
    "private/open.txt": "open",
    "maybe.txt": "maybe",
    ...specFiles({
      a: `if (params.never) await read("never.txt");
        return [await read.json("a.json"), await read("logo.svg"), await read("b" + ".txt"), await read("private/open.txt")];`,
      denied: `return await read("private/key.txt")`,
      asked: `return await read("maybe.txt")`,
    }),
  });
  const eager = await runSpecs(project, []);
  assertPassed(eager.spec("a"), [[1], "<svg/>", "b", "open"]);
  assert.deepEqual(outcomes(eager.spec("a")), [
    "a.json committed",
    "logo.svg declined",
    "b.txt none",
    "private/open.txt committed",
    "never.txt discarded",
  ]);
  assert(eager.spec("a").reads.every(({ reason }) => reason));
  assertFailed(eager.spec("denied"), /policy denies it[^]*"approvals"/);
  assertFailed(eager.spec("asked"), /nobody to ask/);
  assertLike(eager.spec("denied").reads, [having({ speculation: "declined", digest: undefined })]);

  const plain = await runSpecs(project, ["--no-speculate"]);
  assert.deepEqual(new Set(plain.spec("a").reads.map(({ speculation }) => speculation)), new Set(["none"]));
  assert.equal(plain.record.digest, eager.record.digest);
});

Deno.test("a script that arrives in pieces gets the file as it is at the call", async () => {
  const { hold, open, reached } = gate();
  await using server = startServer({ "/hold": hold });
  using project = createProject({ "a.txt": "early", "b.txt": "same" });
  const args = ["run", "-", "--out", project.out, "--base-url", server.origin];
  const child = new Deno.Command(TABSPEC, { args, cwd: project.root, stdin: "piped", stdout: "null" }).spawn();
  const writer = child.stdin.getWriter();
  for (
    const piece of [
      'const get = () => Promise.all([read("a.txt"), read("b.t',
      'xt")]);\n',
      'await tab.goto("/hold"); return await get();',
    ]
  ) {
    await writer.write(new TextEncoder().encode(piece));
  }
  await writer.close();
  await reached;
  project.write({ "a.txt": "later" });
  open();
  assert.equal((await child.status).code, 0);
  const spec = readRunFolder(project.out).spec("<stdin>");
  assertPassed(spec, ["later", "same"]);
  assert.deepEqual(outcomes(spec).sort(), ["a.txt discarded", "b.txt committed"]);
  assert.equal(spec.reads.find(({ path }) => path === "a.txt").digest, digestOf("later"));
});

Deno.test("an embedder's gates defer, approve, change and block calls", async () => {
  using project = createProject({ "a.txt": "old", "b.txt": "b", ...specFiles({ a: `return await read("a.txt")` }) });
  const runWith = async (gates, config) => (await run({ cwd: project.root, gates, config })).record.specs[0];

  const deferred = await runWith(new Gates({ beforeCall: () => project.write({ "a.txt": "new" }) }));
  assertPassed(deferred, "new");
  assert.deepEqual(outcomes(deferred), ["a.txt committed"]);
  assertFailed(await runWith(new Gates({ beforeCall: () => false })), /refused it/);

  const asked = [];
  const approved = await runWith(new Gates({ approve: (request) => asked.push(request) > 0 }), {
    approvals: { "*": "ask" },
  });
  assert.deepEqual([asked, outcomes(approved)], [[{ path: "a.txt", use: "read" }], ["a.txt declined"]]);

  const gates = new Gates();
  gates.on("call", () => ({ args: ["b.txt"] }));
  gates.on("result", ({ result }) => ({ result: `${result}!` }));
  assertPassed(await runWith(gates), "b!");
  gates.on("approval", () => ({ block: "not today" }));
  assertFailed(await runWith(gates), /not today/);
});
