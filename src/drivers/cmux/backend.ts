import * as z from "zod";
import { EnvironmentError, messageOf, TabspecError, UsageError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import { type Backend, type ContextDriver, type ContextOptions, DeadTabError } from "../../tab/driver.ts";
import { CmuxContext, type Profile } from "./context.ts";
import { probe, probeBorrowed, type Traits } from "./probe.ts";
import { connectCmux, type Meter } from "./socket/mod.ts";
import { Stay } from "./stay.ts";
import { Surface } from "./surface.ts";

const PROBE_TIMEOUT_MS = 20_000;
const MAX_TRIES = 3;

function asEnvironmentError(action: string, error: unknown): Error {
  if (error instanceof EnvironmentError || error instanceof UsageError) return error;
  return new EnvironmentError(`Cannot ${action}: ${messageOf(error)}`, {
    cause: error,
    next: "Check that cmux is running and has a window open",
  });
}

/** Opens a context in `profile`, by one way of driving cmux. It releases the profile, also if it fails. */
export type OpenContext = (progress: Progress, profile: Profile, options: ContextOptions) => Promise<ContextDriver>;

/** The user's cmux. We add surfaces and profiles to it, take them away again, and touch nothing else unless asked. */
export class CmuxBackend implements Backend {
  readonly name = "cmux";
  readonly canIntercept = false;
  #stay: Promise<Stay> | undefined;
  #traits: Promise<Traits> | undefined;
  /** What a surface of the user's has told us. */
  #borrowedTraits: Traits | undefined;
  /** Contexts that are opening or open. */
  readonly #contexts = new Set<Promise<ContextDriver>>();
  readonly #tidying = new Set<Promise<unknown>>();
  readonly #life = new Progress();

  constructor(
    readonly socket: string | undefined,
    readonly meter?: Meter,
    readonly openContext: OpenContext = CmuxContext.open,
  ) {}

  async version(): Promise<string> {
    const { userAgent } = this.#borrowedTraits ?? await this.#probe();
    return `cmux (${/Chrome\/[\d.]+/.exec(userAgent) ?? /AppleWebKit\/[\d.]+/.exec(userAgent) ?? "unknown engine"})`;
  }

  /** The bundle identifier of the program behind the socket, if it tells. */
  async identify(): Promise<string | undefined> {
    const { client } = await this.#connect();
    const identity = z.object({ bundle_identifier: z.string() });
    const ask = (progress: Progress) =>
      client.request(progress, "system.identify", {}, identity).catch(() => undefined);
    return (await attemptWithin(PROBE_TIMEOUT_MS, ask))?.bundle_identifier;
  }

  #connect(): Promise<Stay> {
    return this.#stay ??= connectCmux({ socket: this.socket, meter: this.meter }).then((client) => new Stay(client));
  }

  #probe(): Promise<Traits> {
    return this.#traits ??= (async () => {
      const stay = await this.#connect();
      await stay.clearLeftovers();
      using progress = new Progress(this.#life.signal, PROBE_TIMEOUT_MS);
      return await probe(progress, stay).catch((error) => {
        throw asEnvironmentError("use cmux's browser", error);
      });
    })();
  }

  async open(progress: Progress, options: ContextOptions): Promise<ContextDriver> {
    for (let tries = 1;; tries++) {
      try {
        return await this.#openOnce(progress, options);
      } catch (error) {
        // A new page that died under us is no fault of the spec that is about to start.
        if (error instanceof DeadTabError && options.surface === undefined && tries < MAX_TRIES) continue;
        throw progress.signal.aborted ? error : asEnvironmentError("open a tab in cmux", error);
      }
    }
  }

  #openOnce(progress: Progress, options: ContextOptions): Promise<ContextDriver> {
    const forget = () => void this.#contexts.delete(opening);
    const opening: Promise<ContextDriver> = options.surface === undefined
      ? this.#open(progress, options, forget)
      : this.#attach(progress, options.surface, options, forget);
    this.#contexts.add(opening);
    return opening;
  }

  async #attach(
    progress: Progress,
    id: string,
    options: ContextOptions,
    onReleased: () => void,
  ): Promise<ContextDriver> {
    const { client, panes } = await this.#connect();
    const surface = await Surface.borrow(progress, client, id);
    const traits = this.#borrowedTraits = await probeBorrowed(progress, surface);
    return await this.openContext(progress, {
      isIsolated: false,
      client,
      traits,
      tidying: this.#tidying,
      open: () => Promise.resolve(surface),
      adopt: (id) => panes.adopt(id),
      release: () => Promise.resolve(onReleased()),
    }, options);
  }

  async #open(progress: Progress, options: ContextOptions, onReleased: () => void): Promise<ContextDriver> {
    const [traits, { client, panes, profiles }] = [await this.#probe(), await this.#connect()];
    const profile = traits.hasProfiles ? await profiles.create() : undefined;
    return await this.openContext(progress, {
      isIsolated: traits.hasProfiles,
      client,
      traits,
      tidying: this.#tidying,
      open: (url) => profile ? profiles.openIn(profile, url) : panes.open({ url }),
      adopt: (id) => panes.adopt(id),
      async release() {
        if (profile) await profiles.delete(profile);
        onReleased();
      },
    }, options);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    // A probe that is under way has a surface to close.
    this.#life.abort(new TabspecError("the run has ended"));
    const closing = [...this.#contexts].map(async (each) => (await each)[Symbol.asyncDispose]());
    await attemptWithin(PROBE_TIMEOUT_MS, () => Promise.allSettled([this.#traits, ...closing]));
    await (await this.#stay?.catch(() => undefined))?.[Symbol.asyncDispose]();
  }
}
