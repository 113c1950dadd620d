import { listenForGood } from "../../page/lasting_listener.ts";
import { hear, run, tell } from "./worlds.ts";

export function serveCalls(): void {
  if (self !== top) hear("call", async ({ id, body }) => tell("answer", { id, result: await run(body) }));
}

function textOf(value: unknown): string {
  try {
    return typeof value === "object" && !(value instanceof Error) ? JSON.stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

export function reportConsole(): void {
  for (const level of ["log", "info", "warn", "error", "debug"] as const) {
    console[level] = new Proxy(console[level], {
      apply(log, console, values: unknown[]) {
        tell("report", { level, text: values.map(textOf).join(" ") });
        return Reflect.apply(log, console, values);
      },
    });
  }
  listenForGood(["error", "unhandledrejection"], (event: ErrorEvent | PromiseRejectionEvent) => {
    if (event.target !== self || !event.isTrusted) return;
    const thrown = "reason" in event ? event.reason : event.error ?? event.message;
    tell("report", { level: "error", text: String(thrown?.message ?? thrown), stack: String(thrown?.stack ?? "") });
  });
}
