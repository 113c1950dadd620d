import { Ledger } from "./ledger.ts";
import { Panes } from "./panes.ts";
import { Profiles } from "./profiles.ts";
import type { CmuxClient } from "./socket/mod.ts";

/** One process's stay in the user's cmux: what it adds there, and taking that away again. */
export class Stay implements AsyncDisposable {
  readonly panes: Panes;
  readonly profiles: Profiles;
  readonly #ledger: Ledger;

  constructor(readonly client: CmuxClient) {
    this.#ledger = new Ledger(client.address);
    this.panes = new Panes(client, this.#ledger);
    this.profiles = new Profiles(client, this.panes, this.#ledger);
  }

  /** Undoes what runs that were killed have left. To be called before anything is opened. */
  async clearLeftovers(): Promise<void> {
    this.#ledger.inherit();
    const { surfaces, profiles } = this.#ledger.debts;
    for (const id of surfaces) await this.panes.adopt(id)[Symbol.asyncDispose]();
    for (const name of profiles) await this.profiles.delete(name, { isPatient: surfaces.length > 0 });
    await this.profiles.restoreDefault();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.profiles.restoreDefault();
    this.#ledger[Symbol.dispose]();
    await this.client[Symbol.asyncDispose]();
  }
}
