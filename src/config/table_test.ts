import assert from "node:assert/strict";
import { DRIVERS } from "../drivers/backends.ts";
import { DEFAULT_VIEWPORT } from "../tab/viewport.ts";
import { checkConfig } from "./config.ts";
import { contextOf } from "./context.ts";
import { FREE_AMONG_SHARDS, settingsForReuse, settingsForShards } from "./deciding_settings.ts";
import { flagsFor, resolveSettings } from "./settings.ts";
import { ROWS, SETTING_GROUPS } from "./table.ts";

const root = import.meta.dirname;
const resolved = (config, flags = {}) => resolveSettings(root, config, flags, root);
const repeated = (names) => names.filter((name, i) => names.indexOf(name) !== i);

Deno.test("no key, flag or benchmark backend is declared twice", () => {
  const keys = Object.values(SETTING_GROUPS).flatMap(Object.keys);
  assert.deepEqual(repeated(keys), []);
  assert.deepEqual(repeated(DRIVERS.flatMap(({ settings }) => Object.keys(settings))), []);
  assert.deepEqual(repeated(ROWS.flatMap(([, { flag }]) => flag?.name ?? [])), []);
  assert.deepEqual(repeated(DRIVERS.flatMap(({ bench }) => Object.keys(bench))), []);
});

Deno.test("every default is a valid value, and every flag is its key in kebab case", () => {
  for (const [key, { flag, ...row }] of ROWS) {
    if ("default" in row) assert.deepEqual(checkConfig({ [key]: row.default }, String), { [key]: row.default });
    if (!flag) continue;
    const camel = flag.name.replace(/^no-/, "").replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    assert.equal(flag.repeatable ? `${camel}s` : camel, key.replace("HTTPS", "Https"));
  }
});

Deno.test("a run at the defaults records what it always has, so a new setting changes no digest", () => {
  const viewport = { width: 1280, height: 720, deviceScaleFactor: 1 };
  assert.deepEqual(contextOf(resolved({})).settings, { timeout: 30_000, actionTimeout: 5000, viewport });
  const spelledOut = resolved({ redact: true, fullyParallel: false, volatile: [], ignoreParams: ["unused"] });
  assert.deepEqual(contextOf(spelledOut), contextOf(resolved({})));
});

Deno.test("paths are recorded relative to the workspace, and lists in the order that matters", () => {
  const { timeout: _, actionTimeout: __, viewport: ___, ...rest } = contextOf({
    ...resolved({
      replay: "har",
      ignoreParams: ["t"],
      snapshotDir: "pictures",
      approvals: { b: "deny", a: "ask" },
    }),
    secrets: ["B", "A"],
  }).settings;
  assert.deepEqual(rest, {
    replay: "har",
    ignoreParams: ["t"],
    snapshotDir: "pictures",
    secrets: ["A", "B"],
    approvals: [["b", "deny"], ["a", "ask"]],
  });
});

Deno.test("the cache's key and the shards hold only what a record does not", () => {
  const settings = resolved({ timeout: 1, browser: "chrome", retries: 2, headed: true });
  const { browser, retries, headed, timeout } = settingsForReuse(settings);
  assert.deepEqual([browser, retries, headed, timeout], ["chrome", undefined, true, undefined]);
  assert.equal(settingsForShards(settings).retries, 2);
  assert(FREE_AMONG_SHARDS.includes("screenshotDir") && !FREE_AMONG_SHARDS.includes("timeout"));
});

Deno.test("a driver's setting may stand in the config of another, but not in its flags", () => {
  const both = { headed: true, cmuxSocket: "s" };
  assert.equal(resolved(both, { driver: "cmux" }).workers, 1);
  assert.throws(() => resolved({}, { ...both, driver: "cmux" }), /Cannot use --headed with the cmux driver/);
  assert.throws(() => resolved({}, both), /Cannot use --cmux-socket with the headless driver/);
  assert.deepEqual(flagsFor("cmux", { ...both, timeout: 1 }), { cmuxSocket: "s", timeout: 1, driver: "cmux" });
});

Deno.test("an unknown key is answered with the keys of its own level", () => {
  const server = { command: "a", port: 1, gracefulShutdown: { signal: "SIGINT", timeout: 1, banana: 1 } };
  assert.throws(() => checkConfig({ webServer: server }, String), { next: "The keys are signal, timeout" });
  assert.throws(() => checkConfig({ permissions: { raed: [] } }, String), { next: 'Did you mean "read"?' });
});

Deno.test("a viewport that nobody chose can be told from one of the same size", () => {
  assert.equal(resolved({}).viewport, DEFAULT_VIEWPORT);
  assert.notEqual(resolved(checkConfig({ viewport: DEFAULT_VIEWPORT }, String)).viewport, DEFAULT_VIEWPORT);
});
