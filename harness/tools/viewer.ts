import assert from "node:assert/strict";
import { startService } from "../service/server.ts";
import { createProject } from "../support/project.ts";

export const HELPERS = `
  const shown = (selector, text, within = tab) => within.waitForFunction(
    (selector, text) => [...document.querySelectorAll(selector)].some((one) => one.textContent.includes(text)),
    {}, selector, text);
  const toolFrame = () => tab.waitForFrame((frame) => frame.url().includes(params.id + "/page"));`;

/** A server that lends its browser. `browse` runs a script on a tab that stays open, and gives its value. */
export async function startViewer() {
  await using owned = new AsyncDisposableStack();
  const project = owned.use(createProject({ "tabspec.json": { timeout: 120_000, actionTimeout: 60_000 } }));
  const service = owned.use(await startService(project));
  const browse = async (code, params) => {
    const run = await service.run({ tab: "viewer", code: `${HELPERS}\n${code}`, params });
    assert.equal(run.status, "passed", run.error);
    assert.deepEqual(run.record.specs[0].pageErrors, []);
    return run.value;
  };
  return Object.assign(owned.move(), { browse });
}
