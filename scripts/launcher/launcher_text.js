import { readFileSync } from "node:fs";

// Nothing in the user's project may change how the CLI itself loads. `manual` finds esbuild and sharp as Node would.
/** Left to itself, V8 begins with so small a space for new objects that collecting is a tenth of our start. */
const DENO_FLAGS = "run --allow-all --no-config --no-lock --node-modules-dir=manual --v8-flags=--min-semi-space-size=8";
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
