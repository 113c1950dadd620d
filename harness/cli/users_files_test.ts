import assert from "node:assert/strict";
import * as z from "zod";
import { CacheStore } from "../../src/evidence/cache/store.ts";
import { pruneRuns } from "../../src/evidence/runs_store.ts";
import { Shelf } from "../../src/service/state/shelf.ts";
import { createProject } from "../support/project.ts";

const run = (day) => `.tabspec/runs/2030-01-0${day}T00-00-00-000Z-99999999`;

const TIDYING = {
  "runs": {
    tidy: ({ root }) => pruneRuns(root, { count: 1, bytes: Infinity }),
    goes: [`${run(2)}/run.json`, `${run(3)}/blobs/cut-off`],
    stays: [`${run(1)}/notes.txt`, `${run(4)}/run.json`, `${run(5)}/notes.txt`],
  },
  "the cache": {
    tidy: ({ root }) => new CacheStore(root).prune(0),
    goes: [`specs/${"a".repeat(64)}`, `blobs/${"b".repeat(64)}`],
    stays: ["specs/cart.spec.ts", "blobs/logo.png", `blobs/${"c".repeat(64)}/notes.txt`],
  },
  "the service's state": {
    tidy: ({ root }) => new Shelf(root, z.unknown()).names(),
    goes: ["a.json.12x0.tmp"],
    stays: ["notes.tmp", "drafts.tmp/notes.txt"],
  },
};

for (const [what, { tidy, goes, stays }] of Object.entries(TIDYING)) {
  Deno.test(`tidying ${what} leaves the user's files among ours`, async () => {
    const names = [...goes, ...stays];
    using project = createProject(Object.fromEntries(names.map((name) => [name, "text"])));
    await tidy(project);
    assert.deepEqual(names.filter(project.has), stays);
  });
}
