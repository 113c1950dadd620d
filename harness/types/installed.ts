/** A project in which the package is installed, and the compilers that check it. */
import assert from "node:assert/strict";
import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createProject } from "../support/project.ts";

export const ROOT = fileURLToPath(new URL("../../", import.meta.url));

/** The text of the source files below one of the repository's folders, by their paths below `to`. */
export function sourcesIn(folder: string, to: string): Record<string, string> {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" });
  return Object.fromEntries(
    names.filter((name) => /\.[jt]s$/.test(name))
      .map((name) => [`${to}/${name}`, Deno.readTextFileSync(join(ROOT, folder, name))]),
  );
}

/** It gets what `files` in package.json names, and no other package: not Node's types either. */
export function installedProject(files: Record<string, unknown>) {
  const project = createProject({ "package.json": { type: "module", devDependencies: { tabspec: "*" } }, ...files });
  const shipped: string[] = JSON.parse(Deno.readTextFileSync(join(ROOT, "package.json"))).files;
  for (const name of ["package.json", ...shipped.filter((name) => !name.includes("*"))]) {
    cpSync(join(ROOT, name), project.path(`node_modules/tabspec/${name}`), { recursive: true });
  }
  return project;
}

export async function execute(cwd: string, command: string, args: string[]) {
  const { code, stdout, stderr } = await new Deno.Command(command, { cwd, args, env: { NO_COLOR: "1" } }).output();
  return { code, output: new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr) };
}

/** @returns Each error that `tsc` finds with this config. */
export async function tscErrors(cwd: string, config: string): Promise<string[]> {
  const { code, output } = await execute(cwd, "node", [join(ROOT, "node_modules/typescript/bin/tsc"), "-p", config]);
  const errors = output.split(/\n(?=\S)/).filter((text) => text.trim());
  assert.equal(code === 0, errors.length === 0, `tsc exited with ${code}: ${output}`);
  return errors;
}
