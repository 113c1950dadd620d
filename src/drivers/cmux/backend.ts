import * as z from "zod";
import { EnvironmentError, messageOf, UsageError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import type { Backend, ContextDriver, ContextOptions } from "../../tab/driver.ts";
import { CmuxContext, type Profile } from "./context.ts";
import { probe, probeBorrowed, type Traits } from "./probe.ts";
import { type CmuxClient, CmuxError, connectCmux, LostReplyError, type Meter } from "./socket/mod.ts";
import { anyResult, Surface } from "./surface.ts";

const PROBE_TIMEOUT_MS = 20_000;
const DELETE_PATIENCE_MS = 3000;
const PROFILE_PATIENCE_MS = 10_000;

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
  #client: Promise<CmuxClient> | undefined;
  #traits: Promise<Traits> | undefined;
  /** What a surface of the user's has told us. */
  #borrowedTraits: Traits | undefined;
  /** Contexts that are opening or open. */
  readonly #contexts = new Set<Promise<ContextDriver>>();
  readonly #tidying = new Set<Promise<unknown>>();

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
    const client = await this.#connect();
    const identity = z.object({ bundle_identifier: z.string() });
    const ask = (progress: Progress) =>
      client.request(progress, "system.identify", {}, identity).catch(() => undefined);
    return (await attemptWithin(PROBE_TIMEOUT_MS, ask))?.bundle_identifier;
  }

  #connect(): Promise<CmuxClient> {
    return this.#client ??= connectCmux({ socket: this.socket, meter: this.meter });
  }

  #probe(): Promise<Traits> {
    return this.#traits ??= (async () => {
      const client = await this.#connect();
      using progress = new Progress(undefined, PROBE_TIMEOUT_MS);
      return await probe(progress, client).catch((error) => {
        throw asEnvironmentError("use cmux's browser", error);
      });
    })();
  }

  open(progress: Progress, options: ContextOptions): Promise<ContextDriver> {
    const forget = () => void this.#contexts.delete(opening);
    const opening: Promise<ContextDriver> = options.surface === undefined
      ? this.#open(progress, options, forget)
      : this.#attach(progress, options.surface, options, forget);
    this.#contexts.add(opening);
    return opening.catch((error) =>
      Promise.reject(progress.signal.aborted ? error : asEnvironmentError("open a tab in cmux", error))
    );
  }

  async #attach(
    progress: Progress,
    id: string,
    options: ContextOptions,
    onReleased: () => void,
  ): Promise<ContextDriver> {
    const surface = await Surface.borrow(progress, await this.#connect(), id);
    const traits = this.#borrowedTraits = await probeBorrowed(progress, surface);
    return await this.openContext(progress, {
      isIsolated: false,
      client: surface.client,
      traits,
      tidying: this.#tidying,
      open: () => Promise.resolve(surface),
      release: () => Promise.resolve(onReleased()),
    }, options);
  }

  async #open(progress: Progress, options: ContextOptions, onReleased: () => void): Promise<ContextDriver> {
    const [traits, client] = [await this.#probe(), await this.#connect()];
    const useProfiles = async (method: string, params: Record<string, unknown>) => {
      using patience = new Progress(undefined, PROFILE_PATIENCE_MS);
      await client.request(patience, `browser.profiles.${method}`, params, anyResult);
      return true;
    };
    const profile = traits.hasProfiles ? `tabspec-${crypto.randomUUID()}` : undefined;
    const release = async () => {
      // cmux refuses for as long as it thinks that a surface uses the profile. A lost reply may have been a refusal.
      const remove = () =>
        useProfiles("delete", { profile }).catch((error) =>
          error instanceof CmuxError || error instanceof LostReplyError ? undefined : false
        );
      if (profile) await attemptWithin(DELETE_PATIENCE_MS, (patience) => patience.poll(remove, 100));
      onReleased();
    };
    try {
      if (profile) await useProfiles("create", { name: profile });
    } catch (error) {
      // Unless cmux itself said no, the profile may be there.
      if (!(error instanceof CmuxError)) await release();
      throw error;
    }
    return await this.openContext(progress, {
      isIsolated: traits.hasProfiles,
      client,
      traits,
      tidying: this.#tidying,
      open: (url) => Surface.open(client, { url, profile }),
      release,
    }, options);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await attemptWithin(
      PROBE_TIMEOUT_MS,
      () => Promise.allSettled([...this.#contexts].map(async (each) => (await each)[Symbol.asyncDispose]())),
    );
    await (await this.#client?.catch(() => undefined))?.[Symbol.asyncDispose]();
  }
}
