/** Runs a tabspec command on a WebKit host of its own, and exits as that does. */
import { startCmuxHost } from "../../harness/support/cmux_host.ts";
import { TABSPEC } from "../apps/app.ts";

const folder = await Deno.makeTempDir();
try {
  await using host = await startCmuxHost(folder, { engine: "webkit" });
  const command = new Deno.Command(TABSPEC, { args: [...Deno.args, "--driver", "cmux", ...host.args] });
  Deno.exitCode = (await command.spawn().status).code;
} finally {
  await Deno.remove(folder, { recursive: true });
}
