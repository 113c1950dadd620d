import assert from "node:assert/strict";
import { temporaryFolder } from "../../scripts/temporary_folder.js";
import { identify } from "../base/digest.ts";
import { Workspace } from "../base/workspace.ts";
import { specRecord } from "../evidence/testing.ts";
import { EvidenceWatcher } from "./watch.ts";

const file = (path, text) => ({ path, ...identify(new TextEncoder().encode(text)) });

/** A watcher of a.ts and b.ts, which have each run once. */
async function watching(evidenceOfA, files = {}) {
  const folder = temporaryFolder({ "a.ts": "", "b.ts": "", ...files });
  const watcher = new EvidenceWatcher();
  const due = async (changes = {}) => {
    const settings = { workspace: new Workspace(folder.root), timeout: 1000, ...changes };
    const found = await watcher.due([{ id: "a.ts" }, { id: "b.ts" }], settings, new AbortController().signal);
    return found.map(({ source, why }) => `${source.id}: ${why}`);
  };
  assert.deepEqual(await due(), ["a.ts: it is new", "b.ts: it is new"]);
  watcher.remember(specRecord("a.ts", evidenceOfA));
  return { ...folder, due };
}

Deno.test("a spec is due once for an edit of what it read, and not for saving the same bytes", async () => {
  using project = await watching({ reads: [file("data.txt", "1")] }, { "data.txt": "1" });
  project.write("data.txt", "1");
  assert.deepEqual(await project.due(), []);
  project.write("data.txt", "2");
  assert.deepEqual(await project.due(), ["a.ts: data.txt has changed"]);
  assert.deepEqual(await project.due(), []);
});

Deno.test("an edit that keeps the size and the modification time is noticed, also straight after a look", async () => {
  using project = await watching({ reads: [file("data.txt", "1")] });
  for (const [text, expected] of [["1", []], ["2", ["a.ts: data.txt has changed"]]]) {
    project.write("data.txt", text);
    Deno.utimeSync(project.path("data.txt"), 1000, 1000);
    assert.deepEqual(await project.due(), expected);
  }
});

Deno.test("a file that appears or goes is a change", async () => {
  using project = await watching({ files: [{ use: "served", path: "new.css", missing: true }] });
  assert.deepEqual(await project.due(), []);
  project.write("new.css", "");
  Deno.removeSync(project.path("b.ts"));
  assert.deepEqual(await project.due(), ["a.ts: new.css now exists", "b.ts: b.ts is gone"]);
});

Deno.test("what a spec saved itself, or never asked for, does not start it again", async () => {
  using project = await watching({
    reads: [file("count.txt", "1"), { ...file("early.txt", "1"), unused: true }],
    writes: [file("count.txt", "2")],
  }, { "count.txt": "2", "early.txt": "2" });
  assert.deepEqual(await project.due(), []);
  project.write("count.txt", "3");
  assert.deepEqual(await project.due(), ["a.ts: count.txt has changed"]);
});

Deno.test("new settings make every spec due, and a new run folder none", async () => {
  using project = await watching({});
  assert.deepEqual(await project.due({ out: "runs/2" }), []);
  assert.deepEqual(await project.due({ timeout: 5 }), ["a.ts: the config has changed", "b.ts: the config has changed"]);
  assert.deepEqual(await project.due({ timeout: 5 }), []);
});
