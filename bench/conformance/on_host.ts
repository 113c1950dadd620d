/** Runs a tabspec command on a WebKit host of its own, and exits as that does. */
import { TABSPEC } from "../apps/app.ts";

const folder = await Deno.makeTempDir();
try {
  const socket = `${folder}/cmux.sock`;
  await using host = new Deno.Command(TABSPEC, {
    args: ["cmux-host", "--engine", "webkit", "--socket", socket],
    stdout: "piped",
  }).spawn();
  // Its first words are that it listens.
  if ((await host.stdout.getReader().read()).done) throw new Error("The cmux host has not started");
  const command = new Deno.Command(TABSPEC, { args: [...Deno.args, "--driver", "cmux", "--cmux-socket", socket] });
  Deno.exitCode = (await command.spawn().status).code;
} finally {
  await Deno.remove(folder, { recursive: true });
}
