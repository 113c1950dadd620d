/**
 * Whether the hook is at work. cmux cannot remove an init script, so on a surface of the user's it must know when
 * to stand aside: when the driver has left, and when it has died without saying so.
 */
const LEASE_MS = 30_000;
/** A driver that is there asks every few seconds. */
const IN_USE_MS = 7000;
const now = performance.now.bind(performance);

export class Lease {
  /** Set on a surface of the user's: which build of the hook this is. */
  build: string | undefined;
  /** The attachment that has, or last had, the surface. */
  holder: string | undefined;
  readonly #ended: Record<string, boolean> = {};
  #renewedAt: number | undefined;
  #askedAt = -Infinity;

  get isOn(): boolean {
    return !this.build || (!this.isAsleep && now() - this.#renewedAt! < LEASE_MS);
  }

  get isAsleep(): boolean {
    return this.#renewedAt === undefined;
  }

  get isInUse(): boolean {
    return this.isOn && now() - this.#askedAt < IN_USE_MS;
  }

  hasEnded(holder: string): boolean {
    return this.#ended[holder] === true;
  }

  renew(holder: string): void {
    this.holder = holder;
    this.#renewedAt = now();
  }

  noteAsked(): void {
    this.#askedAt = now();
  }

  sleep(): void {
    this.#renewedAt = undefined;
  }

  end(holder: string): void {
    this.#ended[holder] = true;
    if (holder === this.holder) this.sleep();
  }
}
