// `npm start`: sets everything up, then is `tabspec run` with the same arguments.
import process from "node:process";
import { run } from "./child.js";
import { build, installBrowser, tabspec } from "./set_up.js";

const args = process.argv.slice(2);
await build();
if (!args.some((arg) => /^(--browser(=|$)|--help$|-h$)/.test(arg))) {
  await installBrowser({ headed: args.includes("--headed") });
}
process.exitCode = await run(tabspec, ["run", ...args]);
