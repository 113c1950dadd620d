/**
 * Waits long enough to hear whether a script has just sent the page elsewhere.
 *
 * Without the Navigation API the first sign is `beforeunload`. WebKit fires it once the app's process has agreed, which
 * for another site asks the network process too. A busy machine delays both, so we ask them something ourselves, in
 * the same order, and wait for their answers.
 */
import { pause } from "../pacing.ts";
import { apply, listen, quietly } from "./natives.ts";

/** Questions and navigation take different threads, so one may overtake the other. */
const SLACK_MS = 15;
const PATIENCE_MS = 1000;

// Not `navigation` itself, which an element with that id would supply.
const hasNavigationApi = "NavigateEvent" in self;
const { setTimeout, Promise, Blob } = globalThis;
const { removeEventListener } = EventTarget.prototype;
const { arrayBuffer } = Blob.prototype;
const query = quietly(() => navigator.permissions.query.bind(navigator.permissions));

const askApp = () => query?.({ name: "geolocation" });
const askNetwork = () => apply(arrayBuffer, new Blob([" "]), []);
// The navigation itself starts on a timer.
const STAGES = [() => pause(0), askApp, askNetwork, () => pause(SLACK_MS), askNetwork, askApp];

export async function linger(): Promise<void> {
  if (hasNavigationApi) return;
  let end!: () => void;
  const ended = new Promise<void>((resolve) => end = resolve);
  listen(self, "beforeunload", end);
  listen(self, "pagehide", end);
  setTimeout(end, PATIENCE_MS);
  (async () => {
    for (let i = 0; i < STAGES.length; i++) {
      try {
        await STAGES[i]!();
      } catch { /* A refusal is an answer too. */ }
    }
    end();
  })();
  await ended;
  apply(removeEventListener, self, ["beforeunload", end, true]);
  apply(removeEventListener, self, ["pagehide", end, true]);
}
