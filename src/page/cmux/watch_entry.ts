/** The second init script. One would be too large for a request through cmux's relay. */
import type { Hook } from "./hook_entry.ts";
import { actOnlyWhile } from "./natives.ts";
import { watchConsole } from "./watch_console.ts";
import { watchListeners } from "./watch_listeners.ts";
import { watchRequests } from "./watch_requests.ts";
import { answerDialogs, containWindows } from "./watch_windows.ts";

export default function install(hook: Hook & { isWatching?: true }): void {
  const { hub, reporter } = hook;
  if (hook.isWatching) return;
  hook.isWatching = true;
  const isOn = () => hub?.lease.isOn ?? true;
  actOnlyWhile(isOn);
  answerDialogs(hook);
  containWindows(hook, isOn);
  if (!hub) return;
  watchConsole(reporter);
  watchRequests(reporter);
  watchListeners();
}
