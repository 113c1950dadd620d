/** The third init script: what a page would get from the browser, and does not on cmux. Each part acts only if needed. */
import { interceptCapture } from "./capture_calls.ts";
import { watchEventSources } from "./event_source.ts";
import { FocusAnnouncer, interceptFocus, listenForFocus } from "./focus_events.ts";
import { runHiddenFrames } from "./hidden_frames.ts";
import type { Hook } from "./hook_entry.ts";
import { actOnlyWhile } from "./natives.ts";
import { promptBeforeUnload } from "./unload_prompt.ts";
import { HOOK_GLOBAL } from "./wire.ts";

type Mended = Hook & { focus?: FocusAnnouncer };

export default function install(hook: Mended): void {
  const { hub, reporter } = hook;
  if (!hub) return;
  // It runs again after `document.open()`, which drops listeners.
  if (hook.focus) return listenForFocus(hook.focus);
  const isOn = () => hub.lease.isOn;
  actOnlyWhile(isOn);
  hook.focus = (Reflect.get(top!, HOOK_GLOBAL) as Mended).focus ?? new FocusAnnouncer(isOn);
  listenForFocus(hook.focus);
  interceptFocus(hook.focus);
  if (self === top) reporter.beforeRead(hook.focus.catchUp);
  runHiddenFrames();
  interceptCapture();
  watchEventSources(reporter, isOn);
  promptBeforeUnload(reporter, hub);
}
