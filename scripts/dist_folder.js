// dist/ may be read by a run, or written by another build, at any moment. So no file is ever seen half written,
// and a chunk outlives the build that replaces it.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

const STAMP = ".build.json";
const KEEP_REPLACED_MS = 60 * 60 * 1000;

export function hash(content) {
  return createHash("sha256").update(content).digest("hex");
}

export function publish(dist, { name, text }) {
  mkdirSync(dist, { recursive: true });
  const temporary = join(dist, `.${name}.${process.pid}`);
  writeFileSync(temporary, text, { mode: text.startsWith("#!") ? 0o755 : 0o644 });
  renameSync(temporary, join(dist, name));
}

function readStamp(dist) {
  try {
    return JSON.parse(readFileSync(join(dist, STAMP), "utf8"));
  } catch {
    return { outputs: {} };
  }
}

/** Whether dist/ holds exactly what these sources gave. Contents are compared, since two builds may have interleaved. */
export function isCurrent(dist, sources) {
  const stamp = readStamp(dist);
  const isIntact = ([name, digest]) => existsSync(join(dist, name)) && hash(readFileSync(join(dist, name))) === digest;
  return stamp.sources === sources && Object.entries(stamp.outputs).every(isIntact);
}

/** Notes a complete build, and removes the files that were replaced long enough ago for no run to need them. */
export function seal(dist, sources, files) {
  const outputs = Object.fromEntries(files.map(({ name, text }) => [name, hash(text)]));
  const before = readStamp(dist).replaced ?? {};
  const replaced = {};
  for (const name of readdirSync(dist)) {
    if (name === STAMP || name in outputs) continue;
    const written = statSync(join(dist, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const since = Math.max(before[name] ?? Date.now(), written);
    if (Date.now() - since < KEEP_REPLACED_MS) replaced[name] = since;
    else rmSync(join(dist, name), { force: true, recursive: true });
  }
  publish(dist, { name: STAMP, text: JSON.stringify({ sources, outputs, replaced }) });
}
