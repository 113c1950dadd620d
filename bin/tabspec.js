#!/bin/sh
":" /*
# Both a shell script and a JavaScript module, like the dist/tabspec.js that it leads to.
# npm links a command only if its file is there at install time, which a built one may not be.
self=$(readlink -f "$0" 2> /dev/null) && built=${self%/*}/../dist/tabspec.js && [ -f "$built" ] && exec /bin/sh "$built" "$@"
exec node "$0" "$@"
*/;
import process from "node:process";
import { builtFile } from "./built_file.js";

let launcher;
try {
  launcher = builtFile("tabspec.js");
} catch (error) {
  console.error(error.message);
  process.exit(3);
}
await import(launcher);
