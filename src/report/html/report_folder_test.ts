import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { temporaryFolder } from "../../../scripts/temporary_folder.js";
import { PAGE_START } from "./page.ts";
import { ReportFolder } from "./report_folder.ts";

Deno.test("a new report clears the earlier one's data only once it is whole, and nobody else's files", async () => {
  using folder = temporaryFolder({ "tabspec-data/notes.txt": "" });
  const data = () => readdirSync(folder.path("tabspec-data")).sort();
  const first = await ReportFolder.create(folder.root);
  const old = await first.put(new Uint8Array([1]), "js");
  await first.finish(PAGE_START);
  const second = await ReportFolder.create(folder.root);
  const fresh = await second.put(new Uint8Array([2]), "js");
  assert.deepEqual(data(), [old, fresh, "notes.txt"].sort());
  await second.finish(PAGE_START);
  assert.deepEqual(data(), [fresh, "notes.txt"]);
});

Deno.test("a report is not written over what is not ours", async () => {
  using folder = temporaryFolder({ "site/index.html": "<h1>Shop</h1>", "other/tabspec-data": "", "file": "" });
  for (
    const [name, message] of [
      ["site", /its index.html is not a tabspec report$/],
      ["other", /its tabspec-data is a file or a link$/],
      ["file", /a file is in the way$/],
    ]
  ) await assert.rejects(ReportFolder.create(folder.path(name)), { name: "UsageError", message });
});
