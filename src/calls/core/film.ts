/** Takes a spec's film strip, beside its calls and without holding any up. */
import { identify } from "../../base/digest.ts";
import { attemptWithin } from "../../base/progress.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import { thumbnail } from "../../tab/images.ts";
import type { Tab } from "../../tab/tab.ts";

const PATIENCE_MS = 2000;
const MIN_GAP_MS = 500;
/** The gap grows with a spec's age, so that a long one has a few hundred frames. */
const GAP_OF_AGE = 0.01;

/** A picture that the spec itself has just taken serves as a frame. */
const FRESH_MS = 100;

export class Film {
  readonly #frames: { png: Uint8Array; atMs: number }[] = [];
  #shooting: Promise<unknown> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #nextAtMs: number | undefined;
  #latest: { tab: Tab; at: number } | undefined;
  #isOver = false;

  constructor(readonly recorder: Recorder) {}

  async #shoot(tab: Tab): Promise<void> {
    const png = await attemptWithin(PATIENCE_MS, (progress) =>
      tab.captureTurns.take(progress, async () => {
        const { latestView: view } = tab;
        const isFresh = view && view.at > Math.max(this.#latest?.at ?? 0, performance.now() - FRESH_MS);
        return isFresh ? view.png : await tab.driver.screenshot(progress);
      }), tab.closed);
    const atMs = this.recorder.elapsedMs;
    this.#nextAtMs = atMs + Math.max(MIN_GAP_MS, atMs * GAP_OF_AGE);
    if (png) this.#frames.push({ png, atMs });
  }

  /** The page may have changed. */
  notice(tab: Tab): void {
    this.#latest = { tab, at: performance.now() };
    if (this.#isOver || this.#timer !== undefined) return;
    // A picture costs as much as several actions, so a brief spec has only its last.
    this.#nextAtMs ??= this.recorder.elapsedMs + MIN_GAP_MS;
    const shoot = () => {
      this.#timer = undefined;
      this.#shooting ??= this.#shoot(this.#latest!.tab).finally(() => this.#shooting = undefined);
    };
    // A negative delay prints a warning.
    const dueInMs = Math.max(0, this.#nextAtMs - this.recorder.elapsedMs);
    this.#timer = setTimeout(shoot, this.#shooting ? MIN_GAP_MS : dueInMs);
  }

  stop(): void {
    this.#isOver = true;
    clearTimeout(this.#timer);
  }

  /** Ends with the page as it is now, and puts the frames into the record. */
  async keep(tab: Tab): Promise<void> {
    await this.#shooting;
    if (!tab.closed.aborted) await this.#shoot(tab);
    const small = this.#frames.map(({ png, atMs }) => this.#keepable(png).then((it) => [{ ...it, atMs }], () => []));
    for (const { bytes, ...facts } of (await Promise.all(small)).flat()) this.recorder.noteFilmFrame(bytes, facts);
  }

  /** A picture that the record has anyway needs no small copy. */
  async #keepable(png: Uint8Array): Promise<{ bytes: Uint8Array; width: number; height: number }> {
    const { digest } = identify(png);
    const own = this.recorder.record.screenshots.find((each) => each.digest === digest);
    return own ? { bytes: png, width: own.width, height: own.height } : await thumbnail(png);
  }
}
