/** The last init script of a surface that the REPL drives. */
import { encodeValue } from "../../base/value_codec.ts";
import type { Hook } from "../cmux/hook_entry.ts";
import type { Reporter } from "../cmux/hub.ts";
import { listen, quietly } from "../cmux/natives.ts";
import { watchConsole } from "../cmux/watch_console.ts";
import { watchRequests } from "../cmux/watch_requests.ts";
import { GUARD_QUESTION, GUARDED_EVENTS } from "../protocol.ts";
import { type Choosers, takeChoosers } from "./choosers.ts";

const MAX_UNREAD_LINES = 10_000;
const Question = CustomEvent;

export interface StartedHook extends Hook {
  /** In a frame without a hub: what it has logged since it was last asked. */
  takeLog?(): string[];
  choosers?: Choosers;
}

/** Nothing of our own world runs before the page does. So this hears input first, and asks the guard there. */
function askGuard(event: Event): void {
  if (!event.isTrusted) return;
  const question = new Question(GUARD_QUESTION, { detail: event.type, cancelable: true, composed: true });
  if (event.composedPath()[0]!.dispatchEvent(question)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** It stays in the frame until the driver fetches it, since the top document must not get to read it. */
function keepOwnLog(hook: StartedHook): Reporter {
  let lines: string[] = [];
  const reporter: Reporter = {
    frame: "",
    post: (line) => void quietly(() => lines.length < MAX_UNREAD_LINES && lines.push(encodeValue(line))),
    whenHeard: (onHeard) => onHeard(),
    beforeRead() {},
  };
  watchConsole(reporter);
  watchRequests(reporter);
  hook.takeLog = () => {
    const taken = lines;
    lines = [];
    return taken;
  };
  return reporter;
}

/** @param isBorrowed Then file choosers stay the user's, and so does a frame that could not be told that we have left. */
export default function install(hook: StartedHook, isBorrowed: boolean): void {
  if (isBorrowed && !hook.hub) return;
  (hook.hub ?? hook).leavesWindows = true;
  for (const type of Object.values(GUARDED_EVENTS).flat()) listen(self, type, askGuard);
  if (isBorrowed) return;
  hook.choosers ??= takeChoosers(hook.hub ? hook.reporter : keepOwnLog(hook));
  hook.choosers.listen();
}
