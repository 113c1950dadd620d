/** A cell's `fs`: Node's, confined to the session's two folders. */
import fs from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** With how many of their first arguments are paths. */
const OPERATIONS = {
  access: 1,
  appendFile: 1,
  copyFile: 2,
  exists: 1,
  lstat: 1,
  mkdir: 1,
  readdir: 1,
  readFile: 1,
  realpath: 1,
  rename: 2,
  rm: 1,
  rmdir: 1,
  stat: 1,
  unlink: 1,
  writeFile: 1,
} as const;

/** With links followed, as far as it exists. */
function realPath(path: string): string {
  if (fs.lstatSync(path, { throwIfNoEntry: false })) return fs.realpathSync(path);
  return join(realPath(dirname(path)), basename(path));
}

export function confinedFs(cwd: string, folder: string): Record<string, unknown> {
  const confine = (given: unknown) => {
    const path = resolve(cwd, String(given));
    if ([cwd, folder].some((root) => `${realPath(path)}/`.startsWith(`${realPath(root)}/`))) return path;
    const message = `EACCES: '${given}' is outside the session's folder and its temporary folder`;
    throw Object.assign(new Error(message), { code: "EACCES" });
  };
  const promises: Record<string, unknown> = {};
  const sync: Record<string, unknown> = {};
  for (const name of Object.keys(OPERATIONS) as (keyof typeof OPERATIONS)[]) {
    const operate = (...args: unknown[]): unknown =>
      Reflect.apply(fs[`${name}Sync`], fs, args.map((arg, index) => index < OPERATIONS[name] ? confine(arg) : arg));
    sync[`${name}Sync`] = operate;
    promises[name] = (...args: unknown[]) => Promise.try(operate, ...args);
  }
  return { ...sync, ...promises, promises };
}
