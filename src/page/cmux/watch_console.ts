import type { Reporter } from "./hub.ts";
import { intercept, listenForGood, quietly } from "./natives.ts";

const { stringify } = JSON;
const LEVELS = ["log", "info", "warn", "error", "debug"] as const;

function describe(value: unknown): string {
  const isData = typeof value === "object" && !(value instanceof Error) && !(value instanceof Node);
  return (isData && quietly(() => stringify(value))) || (quietly(() => String(value)) ?? "");
}

/** cmux keeps console lines too, but loses them at each navigation and does not say when they came. */
export function watchConsole({ post }: Reporter): void {
  for (let i = 0; i < LEVELS.length; i++) {
    const level = LEVELS[i]!;
    intercept(console, level, (proceed, args) => {
      let text = "";
      for (let n = 0; n < args.length; n++) text += (n ? " " : "") + describe(args[n]);
      post({ type: "console", level, text });
      return proceed();
    });
  }
  const report = (thrown: unknown) =>
    post({ type: "error", message: describe(thrown), stack: `${(thrown as Error)?.stack ?? ""}` });
  // A resource that fails to load sends an event of this name too, but not from the window.
  listenForGood<ErrorEvent>(self, "error", (event) => event.target === self && report(event.error ?? event.message));
  listenForGood<PromiseRejectionEvent>(self, "unhandledrejection", ({ reason }) => report(reason));
}
