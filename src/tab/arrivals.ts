/** Matches waits with things that happen once: responses, navigations, popups, downloads and dialogs. */
import { Changes } from "../base/emitter.ts";
import type { Progress } from "../base/progress.ts";
import { lastIndexUpTo } from "../base/sorted.ts";

const KEPT = 10_000;

/** Orders actions, waits and arrivals across all the tabs of one spec. */
export class ActionClock {
  #now = 0;
  /** When the latest action began. */
  lastAction = 0;

  tick(): number {
    return ++this.#now;
  }

  beginAction(): void {
    this.lastAction = this.tick();
  }
}

export interface Arrival<T> {
  readonly item: T;
  readonly began: number;
  readyAt?: number;
  /** The keys of the waits that took it. */
  readonly claims: Set<string>;
}

export interface Wait<T> {
  /** Waits with equal keys never share an arrival. */
  key: string;
  /** Resolves when the script awaits this wait, rather than merely holds it. */
  awaited: Promise<void>;
  matches?: (item: T) => boolean | Promise<boolean>;
}

export class Arrivals<T> {
  readonly all: Arrival<T>[] = [];
  /** How many old ones have made room. */
  dropped = 0;
  readonly #underWay = new Set<Arrival<T>>();
  readonly #changes = new Changes();

  /** @param supersedes Whether a later item is the same thing over again, which makes an earlier one uninteresting. */
  constructor(readonly clock: ActionClock, readonly supersedes: (later: T, earlier: T) => boolean = () => true) {}

  /** Notes that `item` has begun. Waits see it once it is {@link ready}. */
  begin(item: T): Arrival<T> {
    const arrival = { item, began: this.clock.tick(), claims: new Set<string>() };
    // A page can log without end.
    if (this.all.push(arrival) > 2 * KEPT) {
      this.all.splice(0, KEPT).forEach((old) => this.#underWay.delete(old));
      this.dropped += KEPT;
    }
    this.#underWay.add(arrival);
    return arrival;
  }

  add(item: T): void {
    this.ready(this.begin(item));
  }

  ready(arrival: Arrival<T>): void {
    arrival.readyAt = this.clock.tick();
    this.#underWay.delete(arrival);
    this.#changes.notify();
  }

  #firstAfter(time: number): number {
    return lastIndexUpTo(this.all, time, ({ began }) => began) + 1;
  }

  /**
   * Gives the first match that begins from now on. Awaited with no action begun since, it also takes an unclaimed one
   * that began with the previous action, or that is still under way from before it.
   */
  async wait(progress: Progress, { key, awaited, matches }: Wait<T>): Promise<T> {
    const previousAction = this.clock.lastAction;
    const setUp = this.clock.tick();
    const underWay = [...this.#underWay].filter(({ began }) => began <= previousAction);
    let looksBack = false;
    awaited.then(() => {
      looksBack = this.clock.lastAction === previousAction;
      this.#changes.notify();
    });
    const isCandidate = (arrival: Arrival<T>) => {
      if (!arrival.readyAt) return false;
      if (arrival.began > setUp) return !arrival.claims.has(key);
      if (!looksBack || arrival.claims.size) return false;
      return arrival.began > previousAction || (arrival.readyAt > setUp &&
        !this.all.some((later) => later.began > arrival.began && this.supersedes(later.item, arrival.item)));
    };

    const passedOver = new Set<Arrival<T>>();
    while (true) {
      const changed = this.#changes.next();
      // Of what began before the previous action, only what was then still under way can count.
      for (const arrival of [...underWay, ...this.all.slice(this.#firstAfter(previousAction))]) {
        if (passedOver.has(arrival) || !isCandidate(arrival)) continue;
        // Another wait may have claimed it while the script's predicate ran.
        if ((!matches || await progress.race(Promise.resolve(matches(arrival.item)))) && isCandidate(arrival)) {
          arrival.claims.add(key);
          return arrival.item;
        }
        passedOver.add(arrival);
      }
      await progress.race(changed);
    }
  }
}
