import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { PermissionError } from "./errors.ts";
import { quote } from "./text.ts";

export type Access = "read" | "write";

/** Whether `path` is `folder` or lies below it. Both must be absolute. */
export function isInside(folder: string, path: string): boolean {
  const rest = relative(folder, path);
  return rest !== ".." && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

/** Follows every link in `path`, also when its last parts do not exist yet or a link dangles. */
export function realPath(path: string, linksLeft = 40): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    if (dirname(path) === path) return path;
    const here = join(realPath(dirname(path), linksLeft), basename(path));
    try {
      return linksLeft > 0 ? realPath(resolve(dirname(here), Deno.readLinkSync(here)), linksLeft - 1) : here;
    } catch {
      return here;
    }
  }
}

function hasDotPart(folder: string, path: string): boolean {
  return relative(folder, path).split(sep).some((part) => part.startsWith(".") && part !== "..");
}

/** The folder that scripts live in, and the one gate for every file that we touch on their behalf. */
export class Workspace {
  /** Absolute, with links resolved. */
  readonly root: string;
  readonly #roots: Record<Access, string[]>;

  /** @param grants Further files and folders that the config opens, relative to `root`.
   * @param isOpen Its code has the user's own rights, so there is nothing to keep from it. */
  constructor(root: string, grants: Partial<Record<Access, readonly string[]>> = {}, readonly isOpen = false) {
    this.root = realPath(resolve(root));
    const rootsFor = (access: Access) => {
      const granted = (grants[access] ?? []).map((path) => resolve(this.root, path));
      return [this.root, ...granted, ...granted.map((path) => realPath(path))];
    };
    this.#roots = { read: rootsFor("read"), write: rootsFor("write") };
  }

  /** `path` from the root, with no link followed and no check made. */
  absolute(path: string): string {
    return resolve(this.root, path);
  }

  /** The name by which records and messages know an absolute path. */
  nameOf(path: string): string {
    return relative(this.root, path).split(sep).join("/") || ".";
  }

  /**
   * The real path behind `path`, which need not exist.
   *
   * @param verb What is being done, for the message: "read", "upload", "save".
   * @throws {PermissionError} If it leads outside the workspace or to a dot file, and the config does not grant it.
   */
  resolve(path: string, access: Access, verb: string = access): string {
    if (path.includes("\0")) throw new PermissionError(`Cannot ${verb} ${quote(path)}: the path holds a NUL character`);
    const asked = this.absolute(path);
    const real = realPath(asked);
    if (this.isOpen) return real;
    const roots = this.#roots[access];
    const isOpen = (candidate: string) =>
      roots.some((root) => isInside(root, candidate) && !hasDotPart(root, candidate));
    const askedForDotFile = isInside(this.root, asked) && !isOpen(asked);
    if (isOpen(real) && !askedForDotFile) return real;

    const refused = askedForDotFile ? asked : real;
    const reason = isInside(this.root, refused)
      ? "dot files are private"
      : `it ${real === asked ? "is" : "links to a place"} outside the workspace`;
    const grant = JSON.stringify(this.nameOf(refused));
    throw new PermissionError(`Cannot ${verb} ${quote(path)}: ${reason}`, {
      next: `To allow it, add "permissions": { "${access}": [${grant}] } to tabspec.json`,
    });
  }
}
