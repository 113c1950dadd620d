// The steps from a bare clone to a working tabspec. They leave standard input and output to the command that follows.
import { join } from "node:path";
import process from "node:process";
import { root, run } from "./child.js";
import { hasDependencies } from "./dependencies.js";

export const tabspec = join(root, "dist", "tabspec.js");

async function step(command, args, options = { stdio: ["ignore", 2, 2] }) {
  const code = await run(command, args, options);
  if (code !== 0) process.exit(code);
}

export async function installDependencies() {
  if (hasDependencies(root)) return;
  console.error("Installing dependencies with npm ci");
  await step("npm", ["ci", "--include=dev", "--include=optional", "--no-audit", "--no-fund"]);
}

export async function build() {
  await installDependencies();
  await step(process.execPath, ["scripts/build.js", "--if-stale"]);
}

/** Gives the browser's path. */
export async function installBrowser({ headed = false } = {}) {
  let output = "";
  await step(tabspec, ["install", ...(headed ? ["--headed"] : [])], { onOutput: (text) => output += text });
  return output.trim();
}
