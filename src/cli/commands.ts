/** Every command. `--help` and the reference list them in this order. */
import type { Command } from "./flags.ts";

interface CommandRow {
  summary: string;
  /** Each command loads its code only when it runs. `main` returns the exit code. */
  load(): Promise<{ COMMAND: Command; main(args: string[]): Promise<number> }>;
}

export const COMMANDS: Record<string, CommandRow> = {
  run: { summary: "Run specs", load: () => import("./run_command.ts") },
  test: { summary: "Run a Playwright suite, unchanged", load: () => import("./test_command.ts") },
  verify: { summary: "Check that a run's evidence still holds", load: () => import("./verify_command.ts") },
  diff: { summary: "Show where two runs part", load: () => import("./diff_command.ts") },
  stabilize: {
    summary: "Find what varies between runs, and propose rules",
    load: () => import("./stabilize_command.ts"),
  },
  parity: { summary: "Run specs on both drivers, and compare", load: () => import("./parity_command.ts") },
  bench: { summary: "Time the backends, or your specs on them", load: () => import("./bench_command.ts") },
  report: { summary: "Write a run's HTML report", load: () => import("./report_command.ts") },
  show: { summary: "Print the page before and after a step of a run", load: () => import("./show_command.ts") },
  merge: { summary: "Join the runs of all shards into one", load: () => import("./merge_command.ts") },
  init: { summary: "Write a config, a first spec and a CI workflow", load: () => import("./init_command.ts") },
  serve: { summary: "Serve runs, threads and tools over HTTP", load: () => import("./serve_command.ts") },
  exec: { summary: "Run a script on a tab that stays open", load: () => import("./exec_command.ts") },
  tabs: { summary: "List, close or save those tabs", load: () => import("./tabs_command.ts") },
  mcp: { summary: "Serve agents over MCP on stdio", load: () => import("./mcp_command.ts") },
  install: { summary: "Find or get a browser", load: () => import("./install_command.ts") },
  doctor: { summary: "Check the runtime, the config, the browser and cmux", load: () => import("./doctor_command.ts") },
  "cmux-host": { summary: "Serve cmux's socket protocol without cmux", load: () => import("./cmux_host_command.ts") },
};
