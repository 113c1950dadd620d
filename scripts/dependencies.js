import { readFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";

function installedVersion(folder) {
  try {
    return JSON.parse(readFileSync(join(folder, "package.json"), "utf8")).version;
  } catch {
    return undefined;
  }
}

/** Whether node_modules holds what the lock file names. Versions are compared, since file times change with every checkout. */
export function hasDependencies(root) {
  const { packages } = JSON.parse(readFileSync(join(root, "package-lock.json"), "utf8"));
  const forThisMachine = new RegExp(`${process.platform}-${process.arch}(-glibc)?$`);
  return Object.entries(packages)
    .filter(([path, { optional }]) => path !== "" && (!optional || forThisMachine.test(path)))
    .every(([path, { version }]) => installedVersion(join(root, path)) === version);
}
