import type { Workspace } from "../../base/workspace.ts";
import type { ReadRecord } from "../record.ts";
import { findReads } from "./find_reads.ts";
import type { Candidate, SpeculationHost } from "./host.ts";

/** With 4 MiB each, this bounds what is held for one script. */
const MAX_CANDIDATES = 32;

export type Outcome = Pick<ReadRecord, "speculation" | "reason">;

interface Early {
  candidate: Candidate;
  capture?: ReturnType<SpeculationHost["captureEvidence"]>;
}

/** One script's speculative reads, from spotting them in its text to handing them over. */
export class EarlyReads {
  /** By absolute path. An entry goes when the script asks for it. */
  readonly #open = new Map<string, Early>();
  readonly #seen = new Set<string>();

  constructor(readonly host: SpeculationHost, readonly workspace: Workspace) {}

  /** Starts the reads in `text`, which is as much of the script as has arrived. */
  feed(text: string): void {
    if (this.host.settings.enabled === false) return;
    for (const call of findReads(text)) {
      const candidate = this.host.candidateFor(call);
      const path = candidate.effect.resources[0]!;
      if (this.#seen.has(path) || this.#seen.size >= MAX_CANDIDATES) continue;
      this.#seen.add(path);
      this.#open.set(path, { candidate });
    }
    this.#startWaiting();
  }

  #startWaiting(): void {
    if (this.host.gates.beforeCall) return;
    for (const early of this.#open.values()) {
      if (early.capture || !this.host.hasRoom) continue;
      early.capture = this.host.captureEvidence(early.candidate);
      early.capture.then(() => this.#startWaiting());
    }
  }

  /** For a call that has passed every gate. Without bytes, the caller reads the file as it always does. */
  async claim(path: string): Promise<Outcome & { bytes?: Uint8Array<ArrayBuffer> }> {
    const absolute = this.workspace.absolute(path);
    const early = this.#open.get(absolute);
    this.#open.delete(absolute);
    if (!early) {
      const reason = this.#seen.has(absolute)
        ? "its evidence has been used"
        : "its path was not seen in the spec's text";
      return {
        speculation: "none",
        reason: this.host.settings.enabled === false ? "speculation is switched off" : reason,
      };
    }
    const { candidate } = early;
    this.host.admit(candidate);
    const captured = await (early.capture ?? this.host.captureEvidence(candidate));
    if (!captured.ok) return { speculation: "declined", reason: captured.reason };
    const committed = await this.host.commit(candidate, captured.evidence);
    return committed.ok
      ? { speculation: "committed", reason: "the evidence held", bytes: committed.evidence.bytes }
      : { speculation: "discarded", reason: committed.reason };
  }

  /** Drops what the script never asked for. @returns Those reads, for the record. */
  async close(): Promise<ReadRecord[]> {
    const left = [...this.#open];
    this.#open.clear();
    const reads = await Promise.all(left.map(async ([absolute, { capture }]): Promise<ReadRecord> => {
      const captured = await capture;
      const read = { path: this.workspace.nameOf(absolute), unused: true } as const;
      if (captured && !captured.ok) return { ...read, speculation: "declined", reason: captured.reason };
      const { digest, size } = captured?.evidence ?? {};
      return { ...read, digest, size, speculation: "discarded", reason: "the script did not make this call" };
    }));
    this.host.close();
    return reads;
  }
}
