import { isRunning } from "../base/cleanup.ts";
import { EXIT_INTERRUPTED } from "./exit_codes.ts";

export { EXIT_INTERRUPTED };

const LAUNCHER_CHECK_MS = 500;
/** npm and launchers pass on a signal that we get ourselves too, so one Ctrl+C may arrive twice. */
const ECHO_MS = 1000;

/** Aborted by the first SIGINT, SIGTERM or SIGHUP. A later one exits at once. */
export function watchForInterrupt(): AbortSignal {
  const controller = new AbortController();
  let firstAt: number | undefined;
  const interrupt = () => {
    if (performance.now() - (firstAt ??= performance.now()) > ECHO_MS) Deno.exit(EXIT_INTERRUPTED);
    controller.abort(new Error("interrupted"));
  };
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) Deno.addSignalListener(name, interrupt);

  // A launcher that is killed outright cannot pass that on.
  const launcher = Number(Deno.env.get("TABSPEC_LAUNCHER_PID"));
  Deno.env.delete("TABSPEC_LAUNCHER_PID");
  if (launcher) {
    Deno.unrefTimer(
      setInterval(() => (Deno.ppid === launcher && isRunning(launcher)) || interrupt(), LAUNCHER_CHECK_MS),
    );
  }
  return controller.signal;
}

export const EXIT_FOR_STATUS = { passed: 0, failed: 1, interrupted: EXIT_INTERRUPTED };
