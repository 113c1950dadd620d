import assert from "node:assert/strict";
import fc from "fast-check";
import { Workspace } from "../../base/workspace.ts";
import { Gates } from "../../evidence/gates.ts";
import { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import { SpeculationHost } from "../../evidence/speculation/host.ts";
import { readFile } from "./files.ts";

const NAMES = ["a.txt", "b.txt", "c.txt"];
const name = fc.constantFrom(...NAMES);
const change = fc.record({
  kind: fc.constantFrom("edit", "stealthEdit", "swap", "relink", "linkOut", "delete", "binary"),
  name,
  other: name,
  text: fc.string({ unit: fc.constantFrom("x", "y", "z"), minLength: 3, maxLength: 3 }),
});
const changes = fc.array(change, { maxLength: 2 });

function apply(root, { kind, name, other, text }) {
  const [path, otherPath] = [`${root}/${name}`, `${root}/${other}`];
  const replaceWithLink = (target) => {
    Deno.symlinkSync(target, `${root}/new`);
    Deno.renameSync(`${root}/new`, path);
  };
  try {
    if (kind === "edit") Deno.writeTextFileSync(path, `longer ${text}`);
    if (kind === "binary") Deno.writeFileSync(path, new Uint8Array([0, 255, 0]));
    if (kind === "relink") replaceWithLink(other);
    if (kind === "linkOut") replaceWithLink("../outside.txt");
    if (kind === "delete") Deno.removeSync(path);
    if (kind === "swap") {
      for (const [from, to] of [[path, `${root}/held`], [otherPath, path], [`${root}/held`, otherPath]]) {
        Deno.renameSync(from, to);
      }
    }
    if (kind === "stealthEdit") {
      const { atime, mtime, size } = Deno.statSync(path);
      Deno.writeTextFileSync(path, text.padEnd(size, text).slice(0, size));
      Deno.utimeSync(path, atime, mtime);
    }
  } catch { /* The file is gone, or is a loop of links. */ }
}

function reader(workspace, enabled, outcomes) {
  const host = new SpeculationHost({ workspace, settings: { enabled } });
  const earlyReads = new EarlyReads(host, workspace);
  const recorder = { noteFile: (_use, _path, _bytes, { speculation }) => outcomes.add(speculation) };
  const context = { workspace, recorder, gates: new Gates(), approvals: {}, earlyReads };
  return {
    host,
    earlyReads,
    read: (path) => readFile(context, path, "read").then((bytes) => [...bytes], (error) => error.message),
  };
}

Deno.test("a script gets what it would get without speculation, whatever happens to its files and when", async () => {
  const outcomes = new Set();
  const stages = fc.record({
    before: changes,
    during: changes,
    after: changes,
    calls: fc.array(fc.tuple(name, changes), { minLength: 1, maxLength: 4 }),
  });
  const property = fc.asyncProperty(stages, fc.nat(3), async ({ before, during, after, calls }, turns) => {
    const home = Deno.realPathSync(Deno.makeTempDirSync());
    const root = `${home}/work`;
    Deno.mkdirSync(root);
    for (const file of [...NAMES, "../outside.txt"]) Deno.writeTextFileSync(`${root}/${file}`, file.slice(0, 3));
    const workspace = new Workspace(root);
    const [eager, plain] = [reader(workspace, true, outcomes), reader(workspace, false, new Set())];
    const captures = [];
    const capture = eager.host.captureEvidence.bind(eager.host);
    eager.host.captureEvidence = (candidate) => captures[captures.push(capture(candidate)) - 1];
    try {
      before.forEach((each) => apply(root, each));
      eager.earlyReads.feed(NAMES.map((file) => `await read("${file}");`).join("\n"));
      // Each turn lets the captures get one system call further.
      for (let turn = 0; turn < turns; turn++) await Deno.stat(root);
      during.forEach((each) => apply(root, each));
      for (const each of captures) await each;
      after.forEach((each) => apply(root, each));
      for (const [file, later] of calls) {
        assert.deepEqual(await eager.read(file), await plain.read(file));
        later.forEach((each) => apply(root, each));
      }
    } finally {
      await eager.earlyReads.close();
      Deno.removeSync(home, { recursive: true });
    }
  });
  await fc.assert(property, { seed: 4, numRuns: 250 });
  assert.deepEqual([...outcomes].sort(), ["committed", "declined", "discarded", "none"]);
});
