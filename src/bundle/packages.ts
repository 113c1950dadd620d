import { existsSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { statOf } from "../base/stat_of.ts";
import { isInside, realPath, type Workspace } from "../base/workspace.ts";
import { ImportFailure, ImportMissing } from "./bundle_error.ts";
import { isRecord } from "./import_map.ts";

/** An installed package. */
export interface Package {
  /** Absolute, with links resolved. */
  root: string;
  name: string;
  version: string;
  /** Whether its `.js` files are ES modules. */
  isModule: boolean;
}

export function isFile(path: string): boolean {
  try {
    return Deno.statSync(path).isFile;
  } catch {
    return false;
  }
}

/** Reads a file that has passed the boundary. Errors call it `name`, since the system's own hold its whole path. */
export function readFile(path: string, name: string): Uint8Array {
  // Reading a pipe would never end.
  if (!isFile(path)) throw new ImportMissing(`there is no file ${name}`);
  if ((statOf(path)?.size ?? 0) > LIMITS.scriptBytes) {
    throw new ImportFailure(`${name} is over the limit of ${describeBytes(LIMITS.scriptBytes)}`, {
      next: "Load data with read() instead",
    });
  }
  try {
    return Deno.readFileSync(path);
  } catch (cause) {
    throw new ImportFailure(`${name} is not readable`, { next: "Check the file's mode and owner", cause });
  }
}

/** Finds installed packages, and remembers them for the length of one bundle. */
export class Packages {
  readonly #workspace: Workspace;
  readonly #known = new Map<string, Package | undefined>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  /** The package that Node would take for `name` in `folder`. */
  find(name: string, folder: string): Package | undefined {
    const found = this.#at(join(folder, "node_modules", name));
    return found ?? (dirname(folder) === folder ? undefined : this.find(name, dirname(folder)));
  }

  /** The package that `path` points into, if it runs through a `node_modules` in or above the workspace. */
  around(path: string): Package | undefined {
    const parts = path.split(sep);
    const [first, last] = [parts.indexOf("node_modules"), parts.lastIndexOf("node_modules")];
    if (first < 0) return undefined;
    const holder = realPath(parts.slice(0, first).join(sep) + sep);
    const { root } = this.#workspace;
    if (!isInside(holder, root) && !(isInside(root, holder) && !/(^|\/)\./.test(this.#nameIn(root, holder)))) {
      return undefined;
    }
    return this.#at(parts.slice(0, last + (parts[last + 1]?.startsWith("@") ? 3 : 2)).join(sep));
  }

  /** Whether the real path `path` is a file that `owner` offers. */
  holds(owner: Package, path: string): boolean {
    if (!isInside(owner.root, path)) return false;
    // A package may contain the workspace, and must not become a way round its rules.
    const { root } = this.#workspace;
    if (isInside(owner.root, root) && isInside(root, path)) return false;
    // A linked package is somebody's working folder, with its `.env` and `.git`.
    const isLinked = !owner.root.split(sep).includes("node_modules");
    return !/(^|\/)\./.test(isLinked ? this.#nameIn(owner.root, path) : basename(path));
  }

  /** A name for a package's file that does not depend on where the workspace or the package is. */
  nameOf(owner: Package, path: string): string {
    const name = this.#workspace.nameOf(path);
    return isInside(this.#workspace.root, path) && !name.startsWith(".")
      ? name
      : `npm:${owner.name}@${owner.version}/${this.#nameIn(owner.root, path)}`;
  }

  #nameIn(folder: string, path: string): string {
    return relative(folder, path).split(sep).join("/");
  }

  #at(folder: string): Package | undefined {
    if (!this.#known.has(folder)) this.#known.set(folder, existsSync(folder) ? readPackage(folder) : undefined);
    return this.#known.get(folder);
  }
}

function readPackage(folder: string): Package | undefined {
  const root = realPath(folder);
  try {
    const manifest: unknown = JSON.parse(new TextDecoder().decode(readFile(join(root, "package.json"), "")));
    if (!isRecord(manifest)) return undefined;
    const { name, version, type } = manifest;
    return {
      root,
      name: typeof name === "string" ? name : basename(folder),
      version: typeof version === "string" ? version : "0.0.0",
      isModule: type === "module",
    };
  } catch {
    return undefined;
  }
}
