import assert from "node:assert/strict";
import { settingsForReuse, settingsForShards } from "./deciding_settings.ts";
import { resolveSettings } from "./settings.ts";
import { contextOf } from "./context.ts";

const root = import.meta.dirname;
const seenBy = (rest, config) => {
  const settings = resolveSettings(root, config, {}, root);
  return JSON.stringify([contextOf(settings), rest(settings)]);
};

const OF_A_SPEC = [
  { actionTimeout: 1 },
  { allowHosts: ["a.test"] },
  { approvals: { a: "deny" } },
  { baseUrl: "http://a.test" },
  { clock: "2030-01-01T00:00:00.000Z" },
  { failOnPageError: true },
  { fullyParallel: true },
  { headed: true },
  { memoryLimit: 64 },
  { params: { a: 1 } },
  { permissions: { env: ["A"] } },
  { redact: false },
  { replay: "a" },
  { screenshotTolerance: { threshold: 1 } },
  { secrets: ["PATH"] },
  { seed: "0" },
  { site: "." },
  { snapshotDir: "a" },
  { timeout: 1 },
  { updateSnapshots: true },
  { viewport: { width: 1, height: 1 } },
  { volatile: ["a"] },
];

Deno.test("each setting that can change a verdict tells results and shards apart", () => {
  const assertAllDiffer = (rest, configs) =>
    assert.equal(new Set([{}, ...configs].map((config) => seenBy(rest, config))).size, configs.length + 1);
  const both = [...OF_A_SPEC, { baseUrl: "http://b.test" }, { baseUrl: "http://localhost:1" }];
  assertAllDiffer(settingsForReuse, [...both, { baseUrl: "http://localhost:2" }, { browser: "a" }, { record: "a" }]);
  assertAllDiffer(settingsForShards, [...both, { retries: 1 }, { maxFailures: 1 }, { repeatEach: 2 }]);
});

Deno.test("shards may differ in their machines, and in whether they spell out a default", () => {
  const other = { baseUrl: "http://127.0.0.1:2/", browser: "a", workers: 7, cache: true, retries: 0, repeatEach: 1 };
  assert.equal(seenBy(settingsForShards, other), seenBy(settingsForShards, { baseUrl: "http://localhost:1" }));
});
