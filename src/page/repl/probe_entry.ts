/** Runs in a cell of cmux's REPL, and tries each private call that the driver relies on, in a hidden tab. */
import type { ReplTabs } from "./api.ts";
import { MARKS } from "./wire.ts";

/** @throws If one of them has changed. */
export default async function probe(tabs: ReplTabs): Promise<string> {
  const page = await tabs.open("about:blank", { background: true });
  const call = (name: string, params = {}) => page._session.call(name, { ...params, targetId: page.id });
  const check = (name: string, holds: boolean) => {
    if (!holds) throw new Error(`its ${name} has changed`);
  };

  const [main] = await call("frames.list") as { frameId?: unknown }[];
  check("frames.list", typeof main?.frameId === "string");
  const evaluate = (world: string, source: string, ...args: unknown[]) =>
    call("frame.evaluate", { frameId: main!.frameId, world, source, args, awaitPromise: true });
  const listen = `async (types) => {
    self.heard = [];
    for (const type of types) addEventListener(type, (event) => event.isTrusted && heard.push(type));
  }`;
  await evaluate("page", listen, ["mousedown", "keydown"]);
  check("frame.evaluate", await evaluate("agent", "async () => typeof heard") === "undefined");

  for (const type of ["down", "up"]) {
    await call("input.mouse", { type, x: 1, y: 1, button: "left", clickCount: 1, modifiers: [] });
    // A Mac would beep at a key that types.
    await call("input.key", { type, key: "Shift", code: "ShiftLeft", modifiers: type === "down" ? ["Shift"] : [] });
  }
  await call("input.insertText", { text: "" });
  check("input", await evaluate("page", "() => heard.join()") === "mousedown,keydown");
  check("tab.history", !await call("tab.history", { delta: 1, waitUntil: "commit" }));
  for (const name of ["tab.navigate", "tab.reload"]) {
    // Without a tab they fail, but not as a call that is unknown does.
    const error = await page._session.call(name, {}).catch((error) => error) as { code?: string } | undefined;
    check(name, error?.code !== "unsupported");
  }
  return MARKS.start + MARKS.end;
}
