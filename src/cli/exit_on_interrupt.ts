import { EXIT_INTERRUPTED } from "./exit_codes.ts";

const LAUNCHER_CHECK_MS = 500;

/** For a command that has nothing to clean up. */
export function exitOnInterrupt(): void {
  const exit = () => Deno.exit(EXIT_INTERRUPTED);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) Deno.addSignalListener(name, exit);
  // A launcher that is killed outright cannot pass that on.
  const launcher = Number(Deno.env.get("TABSPEC_LAUNCHER_PID"));
  if (launcher) Deno.unrefTimer(setInterval(() => Deno.ppid === launcher || exit(), LAUNCHER_CHECK_MS));
}
