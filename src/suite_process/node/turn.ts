/** Takes the place of the sandbox's `turn.ts`, whose floating rejection a test's own listeners would hear of. */
import { setImmediate } from "node:timers/promises";

export async function nextTurn(): Promise<void> {
  await setImmediate();
}
