/** What was written against an earlier release, and what it stored. Nothing in fixtures/releases/ may be changed. */
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { readResult } from "../../src/bench/result.ts";
import { CacheStore } from "../../src/evidence/cache/store.ts";
import { specRecordSchema } from "../../src/evidence/record.ts";
import { startService } from "../service/server.ts";
import { cli, runSpecs } from "../support/cli.ts";
import { assertExit } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { readRunFolder } from "../support/run_folder.ts";

const RELEASES = fileURLToPath(new URL("../../fixtures/releases", import.meta.url));
const LIBRARY = new URL("../../dist/runner.js", import.meta.url).href;
/** The stored run was made with these. */
const FLAGS = ["--seed", "1", "--clock", "2030-01-31T12:00:00Z"];

const outcomes = ({ record }, kinds) =>
  record.specs.map(({ id, status, digests }) => [id, status, ...kinds.map((kind) => digests[kind])]);

function restore(release) {
  const project = createProject();
  cpSync(`${RELEASES}/${release}/project`, project.root, { recursive: true });
  cpSync(`${RELEASES}/${release}/stored`, project.root, { recursive: true });
  Deno.renameSync(project.path("state"), project.path(".tabspec"));
  return project;
}

for (const { name: release } of [...Deno.readDirSync(RELEASES)].filter(({ isDirectory }) => isDirectory)) {
  Deno.test(`what ${release} stored opens, and what was written for it runs`, async (t) => {
    using project = restore(release);
    const stored = readRunFolder(project.path("run"));

    await t.step("its run folder verifies, and has a report", async () => {
      assertExit(await cli(project, ["verify", "run"]), 0);
      assertExit(await cli(project, ["report", "run", "--out", "report"]), 0);
      assert(project.has("report/index.html"));
    });

    await t.step("its shards merge", async () => {
      assertExit(await cli(project, ["merge", "shards", "--out", "merged"]), 1);
      assert.deepEqual(outcomes(readRunFolder(project.path("merged")), []), outcomes(stored, []));
      assertExit(await cli(project, ["verify", "merged"]), 0);
    });

    await t.step("its last-run file names what failed", async () => {
      assert.equal((await cli(project, ["run", "--last-failed", "--list"])).stdout, "specs/fails.spec.ts\n");
    });

    await t.step("its bench result and each entry of its cache can be read", async () => {
      assert.equal(readResult(project.path("bench.json")).timings[0].operation, "evaluate");
      const store = new CacheStore(project.path(".tabspec/cache"));
      const keys = [...Deno.readDirSync(`${store.folder}/specs`)].map(({ name }) => `sha256:${name}`);
      const entries = await Promise.all(keys.map((key) => store.get("specs", key, specRecordSchema)));
      const passed = stored.record.specs.filter(({ status }) => status === "passed");
      assert.deepEqual(entries.map(({ id }) => id).sort(), passed.map(({ id }) => id));
    });

    await t.step("its service's runs and threads are served", async () => {
      await using service = await startService(project);
      const { runs: [{ id }] } = await service.get("/api/runs");
      const { status, value, output, record } = await service.get(`/api/runs/${id}`);
      assert.deepEqual([status, value, output, record.specs[0].steps.length], ["passed", "Side", "there\n", 2]);
      assert.equal((await service.get("/api/threads/first")).turns[0].rows[0].text, "Reading the title");
    });

    await t.step("its specs, config and baseline give the same digests, beside its cache", async () => {
      const run = await runSpecs(project, ["--cache", ...FLAGS]);
      assert.deepEqual(outcomes(run, ["inputs", "steps", "network"]), outcomes(stored, ["inputs", "steps", "network"]));
      assertExit(await cli(project, ["diff", "run", project.out]), 0);
    });

    await t.step("its recordings replay", async () => {
      const run = await runSpecs(project, ["--replay", "recordings", ...FLAGS]);
      assert.deepEqual(outcomes(run, ["steps"]), outcomes(stored, ["steps"]));
    });

    await t.step("a program that uses its library gets what it got then", async () => {
      const { stdout } = await new Deno.Command(Deno.execPath(), {
        args: ["run", "--allow-all", "--no-config", "program.js", LIBRARY],
        cwd: project.root,
        env: { TMPDIR: project.tmp },
        stderr: "inherit",
      }).output();
      const [now, then] = [new TextDecoder().decode(stdout), project.read("program.json")].map((text) =>
        JSON.parse(text)
      );
      assert.deepEqual({ ...now, names: then.names.filter((name) => now.names.includes(name)) }, then);
    });
  });
}
