/** Displayed texts on their way out. A flood must not keep the host busy, so only its start and its end go there. */
import { LIMITS } from "../../base/limits.ts";
import { send } from "./channel.ts";
import { isLeftover } from "./leftovers.ts";

const { stringify } = JSON;

let sent = 0;
/** As JSON, which is a copy: a slice of a text would keep all of that text alive. */
let held: { json: string; chars: number }[] = [];
let heldChars = 0;

function dropOldest(): void {
  let first = held.length;
  for (heldChars = 0; first > 0 && heldChars < LIMITS.lastOutputChars;) heldChars += held[--first]!.chars;
  held = held.slice(first);
}

export function sendText(whole: string): void {
  if (isLeftover()) return;
  // One over a limit tells the host that there was more.
  const text = whole.slice(0, LIMITS.displayTextChars + 1);
  if (sent++ <= LIMITS.lines) return send({ type: "text", text });
  const chars = text.length + "\n".length;
  held.push({ json: stringify(text), chars });
  if ((heldChars += chars) > 4 * LIMITS.lastOutputChars) dropOldest();
}

export function forgetTexts(): void {
  [sent, held, heldChars] = [0, [], 0];
}

/** Comes before the message that ends a script or a test. The next one starts its own count. */
export function sendLastTexts(): void {
  dropOldest();
  if (sent > LIMITS.lines) send({ type: "lastTexts" }, { texts: `[${held.map(({ json }) => json).join(",")}]` });
  forgetTexts();
}
