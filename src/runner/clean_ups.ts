/** Clean-up that the next spec need not wait for, but the end of the run must. */
export class CleanUps {
  readonly #underWay = new Set<PromiseLike<unknown>>();

  readonly later = (work: PromiseLike<unknown>): void => {
    const done = (): boolean => this.#underWay.delete(tracked);
    const tracked = work.then(done, done);
    this.#underWay.add(tracked);
  };

  async finish(): Promise<void> {
    await Promise.all(this.#underWay);
  }
}
