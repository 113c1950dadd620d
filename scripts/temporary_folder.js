import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** For tests: a folder of executable files, removed at the end of `using`. Its name has a space, as users' folders do. */
export function temporaryFolder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tabspec test ")));
  const path = (name) => join(root, name);
  const write = (name, text) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text, { mode: 0o755 });
  };
  for (const [name, text] of Object.entries(files)) write(name, text);
  return { root, path, write, [Symbol.dispose]: () => rmSync(root, { recursive: true, force: true }) };
}
