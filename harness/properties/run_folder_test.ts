import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { TabspecError } from "../../src/base/errors.ts";
import { toStored } from "../../src/base/value_codec.ts";
import { Workspace } from "../../src/base/workspace.ts";
import { differs, diffRuns } from "../../src/evidence/diff.ts";
import { digestedForms } from "../../src/evidence/digests.ts";
import { readRun } from "../../src/evidence/read_run.ts";
import { Recorder } from "../../src/evidence/recorder.ts";
import { blobReader, RunFolder } from "../../src/evidence/run_folder.ts";
import { verifyRun } from "../../src/evidence/verify.ts";
import { runRecordOf } from "../../src/runner/run_record.ts";
import { createProject } from "../support/project.ts";
import { check, damaged } from "./check.ts";

const VECTOR = fileURLToPath(new URL("../../fixtures/digest_vector/run", import.meta.url));
const sound = await readRun(VECTOR);
/** What docs/reference/evidence.md says that the digests cover. */
const COVERED =
  /^(status|digest|specs\.0\.(id|status|value|digests|steps\.\d+\.(call|args)|responses\.\d+\.(method|url|status|body)|context\.(params|settings)))\b/;

async function isDamaged(project) {
  const { problems } = await verifyRun(await readRun(project.out), new Workspace(project.root));
  return problems.some(({ kind }) => kind === "damaged");
}

function refusedByName(error) {
  assert(error instanceof TabspecError, error);
  assert.match(error.message, /run\.json|blobs\//);
  return true;
}

Deno.test("whatever is recorded reads back the same, and verifies", async () => {
  using project = createProject();
  const text = fc.string({ unit: fc.oneof(fc.string({ unit: "binary", maxLength: 1 }), fc.constant("\ud800")) });
  const key = fc.oneof(text, fc.constantFrom("$type", "value", "__proto__", "toJSON", "constructor"));
  const value = fc.anything({ key, maxDepth: 3, withBigInt: true, withMap: true, withDate: true }).map((v) =>
    toStored(v)
  );
  await check(30, fc.array(value, { maxLength: 3 }), value, text, async (args, result, shown) => {
    const folder = await RunFolder.create(project.out);
    const recorder = new Recorder("a.spec.ts", folder, { placeholders: {}, params: {}, settings: {} });
    recorder.beginStep({ call: "tab.evaluate", args, effect: "acts" }).end({ result });
    recorder.displayText(shown);
    const spec = await recorder.close({ status: "passed", value: result });
    await folder.finish(runRecordOf([spec], { driver: "headless", startedAt: new Date() }));
    const [{ steps: [step], value, displays }] = (await readRun(project.out)).record.specs;
    assert.deepEqual([step.args, step.result, value, displays[0].text], [args, result, result, shown]);
    assert(!await isDamaged(project));
  });
});

Deno.test("damage to run.json is refused by name, or found wherever it counts", async () => {
  using project = createProject();
  cpSync(VECTOR, project.out, { recursive: true });
  await check(150, damaged(sound.record), async ({ place, text }) => {
    fc.pre(text !== JSON.stringify(sound.record));
    Deno.writeTextFileSync(`${project.out}/run.json`, text);
    const isFound = await isDamaged(project).catch(refusedByName);
    assert(isFound || !COVERED.test(place), "It went unnoticed");
    const parts = await readRun(project.out).then((run) => diffRuns(sound, run)).then(
      (specs) => specs.some(differs),
      refusedByName,
    );
    assert(isFound || !parts, "diff sees what verify does not");
  });
});

Deno.test("a value's keys may be named like the members of every object", async () => {
  const spec = { ...sound.record.specs[0], value: { constructor: 1 } };
  assert.deepEqual((await digestedForms(spec, blobReader(VECTOR))).steps.value, { constructor: 1 });
});

Deno.test("a cut file or a flipped bit in a blob is found", async () => {
  using project = createProject();
  cpSync(VECTOR, project.out, { recursive: true });
  const blobs = [...Deno.readDirSync(`${VECTOR}/blobs`)].map(({ name }) => `blobs/${name}`).sort();
  await check(30, fc.constantFrom("run.json", ...blobs), fc.nat(), fc.boolean(), async (file, at, isCut) => {
    const whole = Deno.readFileSync(`${VECTOR}/${file}`);
    const place = at % (whole.length - 1);
    const bytes = isCut || file === "run.json" ? whole.subarray(0, place) : whole.with(place, whole[place] ^ 1);
    Deno.writeFileSync(`${project.out}/${file}`, bytes);
    assert(await isDamaged(project).catch(refusedByName));
    Deno.writeFileSync(`${project.out}/${file}`, whole);
  });
});
