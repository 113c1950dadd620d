/** `npm run bench:app -- <application> [folder name]`: installs one, and prints the folder to run either runner in. */
import { type App, openProject } from "./app.ts";
import { gitea } from "./gitea.ts";
import { svgeditBundled, svgeditDev } from "./svgedit.ts";

const APPS: Record<string, App> = { gitea, "svgedit": svgeditBundled, "svgedit-dev": svgeditDev };

const [name = "", folder = name] = Deno.args;
if (!Object.hasOwn(APPS, name)) {
  throw new Error(`There is no application "${name}": choose from ${Object.keys(APPS).join(", ")}`);
}
console.log((await openProject(APPS[name]!, folder)).folder);
