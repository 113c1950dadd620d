import { spawnSync } from "node:child_process";
import { accessSync, constants, existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const root = fileURLToPath(new URL("..", import.meta.url));

function build() {
  const refuse = (cause, next) =>
    new Error(`Cannot build tabspec, which was installed without its scripts: ${cause}\nNext: ${next}`);
  try {
    accessSync(root, constants.W_OK);
  } catch {
    throw refuse(`${root} is not writable`, "Run npx tabspec --version once as the user who installed it");
  }
  const { status, error, stderr } = spawnSync("node", [join(root, "scripts", "build.js")], { encoding: "utf8" });
  if (status === 0) return;
  throw refuse(error?.message ?? stderr.trim(), "Run npm install again, without --ignore-scripts or --omit=optional");
}

/** The URL of a file in dist/. An install from git with `--ignore-scripts` has none, so the first use builds it. */
export function builtFile(name) {
  // The launcher is written last, and only by a build that succeeded.
  if (!existsSync(join(root, "dist", "tabspec.js"))) build();
  return pathToFileURL(join(root, "dist", name)).href;
}
