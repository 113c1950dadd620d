import { readFileSync } from "node:fs";

/** Left to itself, V8's space for new objects is so small at first that it slows our start, and later takes 50 MiB more. */
const V8_FLAGS = "--min-semi-space-size=8,--max-semi-space-size=8";
// Nothing in the user's project may change how the CLI itself loads. `manual` finds esbuild and sharp as Node would.
const DENO_FLAGS = `run --allow-all --no-config --no-lock --node-modules-dir=manual --v8-flags=${V8_FLAGS}`;
const NO_DENO = "Cannot start tabspec: Deno is neither in node_modules nor on PATH. " +
  "Next: run npm install, without --omit=optional";

function half(name) {
  return readFileSync(new URL(name, import.meta.url), "utf8")
    .replace("$DENO_FLAGS", DENO_FLAGS)
    .replace("$NO_DENO", NO_DENO);
}

/** One file that is both a shell script and a JavaScript module: sh reads `":"` as a command that does nothing. */
export function launcherText() {
  const shell = half("launch.sh");
  if (shell.includes("*/")) throw new Error('Cannot build the launcher: "*/" in launch.sh would end its comment');
  return `#!/bin/sh\n":" /*\n${shell}*/;\n${half("launch.js")}`;
}
