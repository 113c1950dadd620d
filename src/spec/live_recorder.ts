import { Emitter } from "../base/emitter.ts";
import type { Recorder } from "../evidence/recorder.ts";
import type { Driver, DriverEvents } from "../tab/driver.ts";

/** A recorder that stands for whichever one `current` gives, for the parts of a tab that outlive a script. */
export function liveRecorder(current: () => Recorder): Recorder {
  return new Proxy({} as Recorder, {
    get(_, key) {
      const member: unknown = Reflect.get(current(), key);
      return typeof member === "function" ? member.bind(current()) : member;
    },
  });
}

/** Has `recorder` watch `source` only until `owned` is disposed of. */
export function watchFor(
  recorder: Recorder,
  source: Pick<Driver, "events" | "lacks" | "frames">,
  owned: DisposableStack,
): void {
  const events = new Emitter<DriverEvents>();
  recorder.watch({ events, lacks: source.lacks, frames: () => source.frames() });
  owned.defer(source.events.relayTo(events));
}
