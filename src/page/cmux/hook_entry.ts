/** The init script of every frame of a cmux surface. */
import { Hub, type Reporter } from "./hub.ts";
import { quietly } from "./natives.ts";
import { watchNavigation } from "./watch_navigation.ts";
import { HOOK_GLOBAL } from "./wire.ts";

export interface Hook {
  hub: Hub | undefined;
  reporter: Reporter;
  /** As on the hub, for a frame that has none. */
  leavesWindows?: boolean;
}

export default function install(): Hook {
  // A cross-origin frame cannot reach the hub, and so goes unrecorded.
  const hub = self === top ? new Hub() : quietly(() => (top as unknown as Record<string, Hook>)[HOOK_GLOBAL]!.hub);
  const reporter: Reporter = {
    frame: hub?.idOf(self) ?? "",
    post: (line) => hub?.post(line),
    whenHeard: (onHeard) => hub?.whenHeard(onHeard),
    beforeRead(flush) {
      if (hub) hub.flushers[hub.flushers.length] = flush;
    },
  };
  const announce = watchNavigation(reporter);
  if (hub && self === top) hub.announce = announce;
  return { hub, reporter };
}
