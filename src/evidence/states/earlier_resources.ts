/** A page that stays open has styles, fonts and images from responses that are in an earlier record. */
import type { SpecRecord } from "../record.ts";
import { resourcesOf } from "./read.ts";

const KEPT = 300;

export class EarlierResources {
  #known: SpecRecord["earlierResources"];

  /** Gives a finished record's states what came before it, and keeps what it loaded for the next. */
  handOn(record: SpecRecord): void {
    if (record.states && this.#known) record.earlierResources = this.#known;
    const own = resourcesOf(record);
    const earlier = Object.entries(this.#known ?? {}).filter(([url]) => !Object.hasOwn(own, url));
    this.#known = Object.fromEntries([...earlier, ...Object.entries(own)].slice(-KEPT));
  }
}
