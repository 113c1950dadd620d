import type { Engine, Profile } from "./engine.ts";
import { RpcError } from "./rpc_error.ts";

export class NamedProfile {
  readonly id = crypto.randomUUID().toUpperCase();
  /** How many surfaces use it, counting those that are still opening. */
  users = 0;
  #store: Promise<Profile> | undefined;

  constructor(readonly engine: Engine, public name: string) {}

  get slug(): string {
    return this.name.toLowerCase().match(/[a-z0-9]+/g)?.join("-") ?? this.id.toLowerCase();
  }

  store(): Promise<Profile> {
    return this.#store ??= this.engine.createProfile();
  }

  /** Drops all of its data. No surface may be using it. */
  async discard(): Promise<void> {
    const store = this.#store;
    this.#store = undefined;
    await (await store)?.[Symbol.asyncDispose]();
  }
}

export class Profiles {
  readonly all: Set<NamedProfile>;
  readonly builtIn: NamedProfile;
  lastUsed: NamedProfile;

  constructor(readonly engine: Engine) {
    this.builtIn = this.lastUsed = new NamedProfile(engine, "Default");
    this.all = new Set([this.builtIn]);
  }

  create(name: string): NamedProfile {
    const profile = new NamedProfile(this.engine, name);
    this.all.add(profile);
    return this.lastUsed = profile;
  }

  /** @param code The error code, which depends on the method that asks. */
  find(query: string, code: string): NamedProfile {
    const wanted = query.toLowerCase();
    const [found, another] = [...this.all].filter(({ id, name, slug }) =>
      [id, name, slug].some((text) => text.toLowerCase() === wanted)
    );
    if (!found) throw new RpcError(code, `No cmux browser profile matches '${query}'`);
    if (another) throw new RpcError(code, `Multiple cmux browser profiles match '${query}'. Use a profile UUID.`);
    return found;
  }

  async delete(profile: NamedProfile): Promise<void> {
    this.all.delete(profile);
    if (this.lastUsed === profile) this.lastUsed = this.builtIn;
    await profile.discard();
  }
}
