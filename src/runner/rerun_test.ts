import assert from "node:assert/strict";
import { temporaryFolder } from "../../scripts/temporary_folder.js";
import { PASSWORD } from "../evidence/redaction/placeholders.ts";
import { Redactor } from "../evidence/redaction/redactor.ts";
import { runRecord, specRecord } from "../evidence/testing.ts";
import { rerun } from "./rerun.ts";
import { restoreParams, restoreSource, secretsForRerun } from "./rerun_secrets.ts";

const redactor = new Redactor(new Map([["API_KEY", 'k3y-"value"']]), true);
const runOf = (...contexts) =>
  runRecord(contexts.map((context) => specRecord("a.spec.ts", { context: { params: {}, settings: {}, ...context } })));

Deno.test("a stored run cannot ask for a secret that is not declared now", () => {
  const run = runOf({ settings: { secrets: ["A", "B"] } }, { settings: { secrets: ["B", "C"] } });
  assert.throws(() => secretsForRerun(run, ["A"]), { name: "UsageError", next: "Add --secret B --secret C" });
  assert.deepEqual(secretsForRerun(run, [..."ABCD"]), [..."ABCD"]);
});

Deno.test("a stored run cannot name recordings outside the workspace, or settings that make no sense", async () => {
  using folder = temporaryFolder({ "app/a.spec.ts": "", "elsewhere/a.har": "" });
  const root = folder.path("app");
  const again = (settings) =>
    rerun({ folder: root, record: runOf({ settings }) }, { root, cwd: root, config: {}, flags: {} });
  await assert.rejects(again({ replay: "../elsewhere" }), {
    message: "Cannot run it again: its recordings are outside the workspace",
    next: `If they are yours, add --replay ${folder.path("elsewhere")}`,
  });
  await assert.rejects(again({ timeout: "soon" }), { name: "UsageError", message: /"timeout" in the run's settings/ });
});

Deno.test("a secret is put back into params, at any depth", () => {
  const hidden = redactor.prose('Bearer k3y-"value"');
  assert(!hidden.includes("k3y"));
  assert.deepEqual(restoreParams(runOf({ params: { auth: { headers: [hidden] }, count: 0 } }), {}, redactor), {
    auth: { headers: ['Bearer k3y-"value"'] },
    count: 0,
  });
});

Deno.test("a password comes from a spec that did not type it, then from the config, or not at all", () => {
  const [typed, untyped] = [{ params: { word: PASSWORD } }, { params: { word: "recorded" } }];
  assert.deepEqual(restoreParams(runOf(typed, untyped), { word: "configured" }, redactor), { word: "recorded" });
  assert.deepEqual(restoreParams(runOf(typed), { word: "configured" }, redactor), { word: "configured" });
  assert.throws(() => restoreParams(runOf(typed), undefined, redactor), /the param "word" was typed as a password/);
  const script = new TextEncoder().encode(`await tab.fill("#word", "${PASSWORD}")`);
  assert.throws(() => restoreSource(script, redactor), /the password in it is not recorded/);
});
