// The half of dist/tabspec.js that Node runs. Node cannot become Deno, so it stays and stands in for it.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { constants } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";

function findDeno() {
  try {
    const denoPackage = createRequire(import.meta.url).resolve("deno/package.json");
    const platform = `${process.platform}-${process.arch}${process.platform === "linux" ? "-glibc" : ""}`;
    return createRequire(denoPackage).resolve(`@deno/${platform}/deno`);
  } catch {
    return "deno";
  }
}

const entry = ["exec", "tabs"].includes(process.argv[2]) ? "warm_call.js" : "cli.js";
const cli = fileURLToPath(new URL(entry, import.meta.url));
const child = spawn(findDeno(), [..."$DENO_FLAGS".split(" "), cli, ...process.argv.slice(2)], {
  stdio: "inherit",
  // SIGKILL cannot be passed on, so the CLI watches for this process to vanish.
  env: { ...process.env, DENO_NO_UPDATE_CHECK: "1", TABSPEC_LAUNCHER_PID: String(process.pid) },
});
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill(signal));
child.on("error", (error) => {
  console.error(error.code === "ENOENT" ? "$NO_DENO" : `Cannot start Deno: ${error.message}`);
  process.exit(3);
});
child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
