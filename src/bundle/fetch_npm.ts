import { existsSync } from "node:fs";
import { join } from "node:path";
import { identify } from "../base/digest.ts";
import { isInside, realPath, type Workspace } from "../base/workspace.ts";
import { ImportFailure } from "./bundle_error.ts";
import { Downloads, runDeno } from "./downloads.ts";
import type { PackageRequest } from "./specifiers.ts";

const installs = new Downloads<void>();

/** Has Deno install a package under `.tabspec/npm/`, once, and gives the folder that holds its `node_modules`. */
export async function fetchNpm({ name, range }: PackageRequest, workspace: Workspace): Promise<string> {
  const specifier = `npm:${name}@${range || "*"}`;
  const cache = realPath(join(workspace.root, ".tabspec", "npm"));
  if (!isInside(workspace.root, cache)) {
    throw new ImportFailure(".tabspec/npm links to a place outside the workspace", { next: "Remove the link" });
  }
  const hash = identify(new TextEncoder().encode(specifier)).digest.slice(-12);
  const folder = join(cache, `${name.replace("/", "+")}-${hash}`);
  if (existsSync(folder)) return folder;

  await installs.get(folder, async (signal) => {
    // Built aside and moved into place, so that another run never sees half of it.
    const draft = `${folder}.${crypto.randomUUID()}`;
    try {
      await Deno.mkdir(draft, { recursive: true });
      const config = { imports: { [name]: specifier }, nodeModulesDir: "auto", lock: false, workspace: [] };
      await Deno.writeTextFile(join(draft, "deno.json"), JSON.stringify(config));
      // Lifecycle scripts run only with --allow-scripts.
      await runDeno(["install", "--config", "deno.json"], { cwd: draft, signal });
      await Deno.rename(draft, folder);
    } catch (cause) {
      if (existsSync(folder)) return;
      if (cause instanceof ImportFailure) throw cause;
      throw new ImportFailure("it cannot be stored under .tabspec/npm", {
        next: `Make the workspace writable, or run \`npm install ${name}\``,
        cause,
      });
    } finally {
      await Deno.remove(draft, { recursive: true }).catch(() => {});
    }
  });
  installs.forget(folder); // From here on the folder is the record, and the user may delete it.
  return folder;
}
