/** The process in which one spec file runs. It starts before it is needed, and the host ends it. */
import { listen } from "./channel.ts";
import { Module } from "./playwright/mod.ts";
import { captureConsole } from "./output.ts";
import { type Program, refuseTestRunner } from "./program.ts";
import { Script } from "./script/script.ts";
import { captureSite, failAt } from "./stack.ts";
import { trackTimers } from "./timers.ts";

const { exit } = Deno;

let program: Program | undefined;

// These reach the disk without a permission, and would carry state from one spec to the next.
for (const name of ["localStorage", "sessionStorage", "caches"]) Reflect.deleteProperty(globalThis, name);
captureConsole();
trackTimers();
Object.defineProperty(Deno, "test", { value: refuseTestRunner });
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  program?.onUncaught(event.reason, "\n(An unhandled rejection: the promise was never awaited.)");
});
addEventListener("error", (event) => {
  event.preventDefault();
  program?.onUncaught(event.error);
});
addEventListener("unload", () => {
  const message = "The script called exit() before its end\nNext: Use return to pass, or throw to fail";
  program?.onExit(failAt(captureSite(), "Error", message));
});

await listen((message) => {
  if (message.type === "run") (program instanceof Script ? program : program = new Script(message)).start(message);
  else if (message.type === "load") program = new Module(message);
  else program?.onMessage(message);
});
program = undefined;
exit(0);
