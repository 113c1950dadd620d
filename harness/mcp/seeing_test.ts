import assert from "node:assert/strict";
import { all, assertLike, not } from "../support/expect.ts";
import { createProject } from "../support/project.ts";
import { SITE, startMcp } from "./client.ts";

const TOKEN = "s3cr3t-Value-9f8e7d";
const FORM =
  `<input aria-label=Key id=key aria-errormessage=why><p id=why></p><input aria-label=Pin id=pin type=password>
  <button onclick="key.ariaInvalid = true; why.textContent = 'Unknown: ' + key.value; pin.type = 'text'">Check</button>`;

Deno.test("a diff spans the scripts of a kept tab, and shows no secret or password", async () => {
  using project = createProject(SITE);
  await using mcp = await startMcp(project, ["--secret", "TOKEN"], { TOKEN });
  const run = (code: string) => mcp.ok("run_script", { code });
  await run(`await tab.goto(${JSON.stringify(`data:text/html,${encodeURIComponent(FORM)}`)});
    await tab.ariaSnapshot({ interactive: true }); await tab.ariaSnapshot();`);
  await run(`await tab.fill("e1", secret("TOKEN")); await tab.fill("e2", "qzx"); await tab.click("e3");`);
  const hidden = not(/s3cr3t|qzx/);
  assertLike(
    await run(`return await tab.ariaSnapshot({ interactive: true, diff: true })`),
    all(/~ textbox "Key" \[invalid\] \[ref=e1\]/, /\+ error: "Unknown: /, not(/Check/), hidden),
  );
  assertLike(await run(`return await tab.ariaSnapshot({ diff: true })`), all(/~ textbox "Pin"/, hidden));
  assertLike(await run(`return await tab.observe()`), all(/Unknown: /, hidden));
  assert.match(await run(`return await tab.ariaSnapshot({ diff: true })`), /No changes/);
});
