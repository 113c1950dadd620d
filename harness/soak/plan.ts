/** What the seed decides: each round's target, specs and faults. */
import { createHash } from "node:crypto";

export const TARGETS = ["headless", "webkit-host", "chromium-host"];
/** A live spec loads its page, and then each of these buttons sends a request. */
export const BUTTONS = ["order", "pay"];
const STATIONS = ["page", ...BUTTONS];

/** A run goes on after a `passing` fault. A `final` one may end it, so it comes late. */
const FAULTS = {
  headless: {
    passing: ["tab", "browser", "sandbox", "connection"],
    final: ["disk", "SIGKILL", "SIGINT"],
  },
  cmux: {
    passing: ["tab", "sandbox", "connection", "socket", "reply"],
    final: ["host", "engine", "disk", "SIGKILL", "SIGINT"],
  },
};
const FAULT_SPACING = 4;
const MODES = { headless: ["--isolation=reset", "--isolation=fresh"], cmux: ["--cmux-way=methods", "--cmux-way=repl"] };
const driverOf = (target) => target === "headless" ? target : "cmux";

function randomFrom(seed) {
  let count = 0;
  const below = (limit) => createHash("sha256").update(`${seed} ${count++}`).digest().readUInt32BE() % limit;
  return { below, pick: (choices) => choices[below(choices.length)] };
}

/** Deals every choice once before any comes again, so that a short soak has them all. */
function deckOf(choices, random) {
  const left = [];
  return () => {
    if (!left.length) left.push(...choices);
    return left.splice(random.below(left.length), 1)[0];
  };
}

/** A file is a script or a module of two tests. An offline one reaches only `--site`, so it can be cached. */
function planFile(index, random, canBeOffline, target) {
  const path = `specs/f${String(index).padStart(3, "0")}.spec.ts`;
  const form = random.pick(["script", "script", "module"]);
  const isOffline = canBeOffline && random.below(3) > 0;
  const specs = (form === "script" ? [""] : ["a", "b"]).map((suffix) => ({
    name: `s${index}${suffix}`,
    id: suffix ? `${path} > s${index}${suffix}` : path,
    index,
    isOffline,
    flaw: random.below(4) ? undefined : random.pick(["throws", "asserts", "denies"]),
    takesPicture: !random.below(6),
    hasMoreContexts: target === "headless" && suffix === "a",
  }));
  return { path, form, isOffline, specs };
}

/**
 * Rounds without end. A fault fires when the first file from `from` on sends the request `station`.
 *
 * @param options With `steady` nothing races: there is one worker, and a fault is over before its request is answered.
 */
export function* planRounds({ seed, targets, filesPerRun, steady }) {
  const random = randomFrom(seed);
  const decks = Object.fromEntries(
    Object.entries(FAULTS).map((
      [driver, { passing, final }],
    ) => [driver, { passing: deckOf(passing, random), final: deckOf(final, random) }]),
  );
  for (let number = 0;; number++) {
    const target = targets[number % targets.length];
    const deck = decks[driverOf(target)];
    const usesCache = !random.below(2);
    const last = filesPerRun - 2;
    const places = Array.from({ length: Math.ceil((last - 1) / FAULT_SPACING) }, (_, i) => i * FAULT_SPACING);
    const faults = [...places, last].map((from) => {
      const kind = from === last && random.below(2) ? deck.final() : deck.passing();
      return {
        kind,
        from,
        station: random.pick(kind === "reply" ? STATIONS.slice(0, -1) : STATIONS),
        lagMs: steady || kind === "connection" ? undefined : random.pick([undefined, undefined, 0, 5, 20, 80]),
        isSteady: steady,
        isVariant: !random.below(2),
      };
    });
    const files = Array.from(
      { length: filesPerRun },
      (_, index) => planFile(index, random, usesCache && !faults.some(({ from }) => from === index), target),
    );
    const modes = MODES[driverOf(target)];
    // They take turns among the targets of one driver, and from one pass through the targets to the next.
    const earlier = targets.slice(0, number % targets.length).filter((other) => driverOf(other) === driverOf(target));
    const mode = modes[(earlier.length + Math.floor(number / targets.length)) % modes.length];
    yield { number, target, mode, usesCache, workers: steady ? 1 : 1 + random.below(3), files, faults };
  }
}
