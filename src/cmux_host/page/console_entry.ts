import { type HostGlobals, keepLast } from "./globals.ts";

const KEPT = 512;

function describe(value: unknown): string {
  try {
    return typeof value === "string" ? value : JSON.stringify(value) ?? "";
  } catch {
    return String(value);
  }
}

/** Records the top frame's console and errors in the page, so that a navigation loses them. */
export default function hookConsole(): void {
  if (self !== top) return;
  const lines = (self as HostGlobals).__cmuxConsoleLog = [];
  const errors = (self as HostGlobals).__cmuxErrorLog = [];
  const record = (list: object[], entry: object) => keepLast(list, { ...entry, timestamp_ms: Date.now() }, KEPT);

  for (const level of ["log", "info", "warn", "error", "debug"] as const) {
    const original = console[level].bind(console);
    console[level] = (...args: unknown[]) => {
      try {
        record(lines, { level, text: args.map(describe).join(" ") });
      } catch { /* A page that has broken its built-ins may still log. */ }
      original(...args);
    };
  }
  addEventListener("error", ({ message, filename, lineno, colno }) => {
    record(errors, { message: message ?? "", source: filename ?? "", line: lineno ?? 0, column: colno ?? 0 });
  });
  addEventListener("unhandledrejection", ({ reason }) => {
    record(errors, { message: String(reason?.message ?? reason), source: "unhandledrejection", line: 0, column: 0 });
  });
}
