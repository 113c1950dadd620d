import { dirname, join } from "node:path";

/** A value for `files` that makes a symbolic link. */
export function link(target) {
  return { [Symbol.for("link")]: target };
}

/** Writes text, bytes, links or (for any other object) JSON below `root`. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    Deno.mkdirSync(dirname(path), { recursive: true });
    if (typeof content === "string") Deno.writeTextFileSync(path, content);
    else if (content instanceof Uint8Array) Deno.writeFileSync(path, content);
    else if (content[Symbol.for("link")]) Deno.symlinkSync(content[Symbol.for("link")], path);
    else Deno.writeTextFileSync(path, JSON.stringify(content, null, 2));
  }
}

/**
 * A throwaway workspace. Its `tabspec.json` is empty unless `files` has one.
 *
 * Beside it lie `tmp`, the TMPDIR of its runs, and `out`, their run folder. A file named `../outside/x` is outside
 * the workspace and is still removed with it.
 */
export function createProject(files = {}) {
  const home = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "harness-" }));
  const root = join(home, "work");
  const tmp = join(home, "tmp");
  Deno.mkdirSync(tmp);
  writeFiles(root, { "tabspec.json": {}, ...files });
  const path = (name) => join(root, name);
  return {
    root,
    tmp,
    out: join(home, "out"),
    path,
    write: (more) => writeFiles(root, more),
    read: (name) => Deno.readTextFileSync(path(name)),
    has(name) {
      try {
        return Boolean(Deno.lstatSync(path(name)));
      } catch (error) {
        if (error instanceof Deno.errors.NotFound) return false;
        throw error;
      }
    },
    profiles: () => [...Deno.readDirSync(tmp)].map(({ name }) => name).filter((name) => name.startsWith("tabspec-")),
    [Symbol.dispose]: () => Deno.removeSync(home, { recursive: true }),
  };
}

/** Turns `{ a: source }` into `{ "specs/a.spec.ts": source }`. */
export function specFiles(sources) {
  return Object.fromEntries(Object.entries(sources).map(([name, source]) => [`specs/${name}.spec.ts`, source]));
}
