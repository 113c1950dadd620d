import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** The Deno that package-lock.json pins, whichever one started the task. */
export function denoPath() {
  const platform = `${process.platform}-${process.arch}${process.platform === "linux" ? "-glibc" : ""}`;
  return createRequire(import.meta.url).resolve(`@deno/${platform}/deno`);
}

/**
 * Runs a command in the checkout and gives its exit code. A signal is passed on, and ends this script once the command
 * has ended. With `onOutput`, standard output goes there instead of to ours.
 */
export function run(command, args, { onOutput, ...options } = {}) {
  const child = spawn(command, args, { cwd: root, stdio: onOutput ? ["ignore", "pipe", 2] : "inherit", ...options });
  child.stdout?.setEncoding("utf8").on("data", onOutput);

  let signalled = false;
  const forward = (signal) => {
    signalled = true;
    child.kill(signal);
  };
  for (const signal of SIGNALS) process.on(signal, forward);

  child.on("error", (error) => console.error(`Cannot run ${command}: ${error.message}`));
  return new Promise((resolve) =>
    child.on("close", (code, signal) => {
      for (const signal of SIGNALS) process.off(signal, forward);
      // Node gives a negative code when the command could not start.
      const status = code === null ? 128 + constants.signals[signal] : code < 0 ? 127 : code;
      if (signalled) process.exit(status || 130);
      resolve(status);
    })
  );
}
