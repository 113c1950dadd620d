import { TABSPEC } from "./cli.ts";

/** Starts `tabspec cmux-host` with its socket in `folder`, and waits until it listens. */
export async function startCmuxHost(folder, { engine = "chromium", dialect = "latest", args = [] } = {}) {
  const socket = `${folder}/cmux.sock`;
  const child = new Deno.Command(TABSPEC, {
    args: ["cmux-host", "--socket", socket, "--engine", engine, "--dialect", dialect, ...args],
    stdin: "null",
    stdout: "piped",
  }).spawn();
  let output = "";
  for await (const text of child.stdout.pipeThrough(new TextDecoderStream())) {
    if ((output += text).includes("listening on")) break;
  }
  if (!output.includes("listening on")) throw new Error(`The host ended with code ${(await child.status).code}`);
  let hasEnded = false;
  child.status.then(() => hasEnded = true);
  return {
    socket,
    pid: child.pid,
    args: ["--cmux-socket", socket],
    async [Symbol.asyncDispose]() {
      if (!hasEnded) child.kill("SIGTERM");
      await child.status;
    },
  };
}
