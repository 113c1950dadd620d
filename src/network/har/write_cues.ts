/** Finds what each thing that a server sent unasked has followed: the latest write, or frame on any socket. */
import type { ResponseRecord, SocketRecord } from "../../evidence/record.ts";
import { type Cue, cueName, Cues } from "./cues.ts";
import type { Traffic } from "./stand_ins.ts";

/** A request as the recording has it. `index` is its place in the record. */
export interface Written {
  index: number;
  exchange: ResponseRecord;
  traffic: Traffic;
}

type At = SocketRecord["at"];

export class CueFinder {
  /** In order. */
  readonly #given: { cue: Cue; isBefore(at: At): boolean }[] = [];
  readonly #known = new Map<object, number>();

  /** @param frames Those that were sent, in order, without heartbeats. */
  constructor(requests: Written[], frames: { url: string; at: At }[]) {
    const writes = requests.filter(({ exchange }) => !/^(GET|HEAD|OPTIONS)$/.test(exchange.method));
    const all = [
      ...writes.map(({ index, exchange: { method, timing, type }, traffic }) => ({
        place: index + 0.5,
        name: cueName(method, traffic.url),
        isBefore: (at: At) => index < at.requests,
        // A replay may never make one that timing decides.
        isChance: !!timing || type === "ping",
      })),
      ...frames.map(({ url, at: sent }) => ({
        place: sent.requests,
        name: cueName("SEND", url),
        isBefore: (at: At) => sent.turn <= at.turn,
        isChance: false,
      })),
    ];
    const cues = new Cues();
    for (const { name, isBefore, isChance } of all.sort((a, b) => a.place - b.place)) {
      if (!isChance) this.#given.push({ cue: cues.give(name), isBefore });
    }
  }

  /** Is asked about one connection's moments in their order. @returns Nothing if it has come past that cue already. */
  newFor(connection: object, at: At): Cue | undefined {
    const known = this.#known.get(connection) ?? 0;
    let count = known;
    while (this.#given[count]?.isBefore(at)) count++;
    this.#known.set(connection, count);
    return count > known ? this.#given[count - 1]!.cue : undefined;
  }
}
