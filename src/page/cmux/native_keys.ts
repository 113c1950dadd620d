/** Stands by while cmux sends real keys, which may reach the page after cmux has answered. */
import { pause } from "../pacing.ts";
import { keyTarget } from "../synthetic/routing.ts";
import { viewOf } from "../synthetic/tree.ts";

const ARRIVAL_PATIENCE_MS = 1000;
/** A real key could open one of the system's own menus or panels, which nothing can close again. */
const PICKERS = "select, input:is([type=file], [type=color])";

let arrived = 0;

function count({ isTrusted }: Event): void {
  if (isTrusted) arrived++;
}

export const nativeKeys = {
  /** @returns Nothing, if the focused element must not get real keys. */
  expectKeys(): string {
    const target = keyTarget();
    arrived = 0;
    for (const type of ["keydown", "keyup"]) viewOf(target).addEventListener(type, count, true);
    return target.matches(PICKERS) ? "" : "ready";
  },

  async awaitKeys(sent: number): Promise<string> {
    const end = performance.now() + ARRIVAL_PATIENCE_MS;
    while (arrived < sent && performance.now() < end) await pause(1);
    return "";
  },
};
