import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { identify } from "../base/digest.ts";
import { canonicalText } from "../base/canonical_json.ts";
import { digestedForms, digestRun, digestSpec } from "./digests.ts";
import { readRun } from "./read_run.ts";
import { blobReader } from "./run_folder.ts";

const VECTOR = fileURLToPath(new URL("../../fixtures/digest_vector/", import.meta.url));
const { folder, record } = await readRun(`${VECTOR}run`);
const digestOfFile = (name) => identify(Deno.readFileSync(`${VECTOR}${name}.jcs`)).digest;

Deno.test("the test vector gives the documented bytes and digests", async () => {
  const [spec] = record.specs;
  for (const [name, form] of Object.entries(await digestedForms(spec, blobReader(folder)))) {
    assert.equal(canonicalText(form), Deno.readTextFileSync(`${VECTOR}${name}.jcs`));
    assert.equal(spec.digests[name], digestOfFile(name));
  }
  assert.deepEqual([digestRun(record.specs), record.digest], [digestOfFile("run"), digestOfFile("run")]);
});

Deno.test("a placeholder stands for its own text only", async () => {
  const stepsOf = async (value) => (await digestedForms({ ...record.specs[0], value }, blobReader(folder))).steps.value;
  const { baseUrl } = record.specs[0];
  const origin = baseUrl.slice(0, -1);
  assert.deepEqual(
    await stepsOf(["/project/a", "/projects", `${origin}/project`, `${origin}0/`, encodeURIComponent(origin)]),
    ["{workspace}/a", "/projects", "{base}/project", `${origin}0/`, "{base}"],
  );
});

Deno.test("times, headers, wording and the order of responses do not count", async () => {
  const [spec] = record.specs;
  const second = { ...spec.responses[0], url: `${spec.baseUrl}second` };
  const failedStep = (error) => ({ ...spec.steps[1], error, durationMs: error.length });
  const one = { ...spec, responses: [spec.responses[0], second], steps: [failedStep("one wording")] };
  const other = { ...spec, responses: [{ ...second, headers: {} }, spec.responses[0]], steps: [failedStep("another")] };
  assert.deepEqual(await digestSpec(one, blobReader(folder)), await digestSpec(other, blobReader(folder)));
});
