import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";

const MAIN = fileURLToPath(new URL("main.ts", import.meta.url));
/** Four rounds, whose seed deals these faults. */
const SHORT =
  "--seed 17338 --specs 45 --files-per-run 11 --steady --targets headless,webkit-host,headless,chromium-host";
const DEALT = ["tab", "browser", "sandbox", "connection", "reply", "host", "disk", "SIGINT", "SIGKILL"];

Deno.test("a short soak breaks no invariant", async () => {
  const { code, stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "--allow-all", MAIN, ...SHORT.split(" ")],
    stderr: "inherit",
  }).output();
  const summary = new TextDecoder().decode(stdout);
  console.log(summary);
  assert.equal(code, 0);
  for (const kind of DEALT) assert.match(summary, new RegExp(`^Faults .* ${kind} [1-9]`, "m"));
  assert.match(summary, /^Run again .* cached [1-9]/m);
});
