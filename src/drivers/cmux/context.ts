import type { TabspecError } from "../../base/errors.ts";
import { attemptWithin, type Progress } from "../../base/progress.ts";
import type { Feature } from "../../tab/capabilities.ts";
import {
  type ContextDriver,
  type ContextOptions,
  type Cookie,
  DeadTabError,
  type Emulation,
  type NewCookie,
} from "../../tab/driver.ts";
import type { Interceptor } from "../../tab/interception.ts";
import { CookieJar } from "./cookies.ts";
import { CmuxDriver, type SurfaceSource } from "./driver.ts";

const TIDY_PATIENCE_MS = 3000;

export interface Profile extends SurfaceSource {
  /** The clean-ups under way in a profile that contexts share. */
  tidying: Set<Promise<unknown>>;
  /** Called once the last surface is closed. */
  release(): Promise<void>;
}

/** A profile with one tab. cmux reaches cookies only through a surface, so that stays, blank, when its tab is closed. */
export class CmuxContext implements ContextDriver {
  readonly firstTab: CmuxDriver;
  readonly #cookies: CookieJar;
  #baseUrl: string | undefined;
  #disposal: Promise<void> | undefined;

  private constructor(readonly profile: Profile, options: ContextOptions, Driver: typeof CmuxDriver) {
    const tab = this.firstTab = new Driver(profile, options);
    this.#baseUrl = options.baseUrl;
    this.#cookies = new CookieJar(
      () => tab.surface,
      () => [tab.frames()[0]!.url, this.#baseUrl ?? ""],
      profile.traits.hasHttpOnly,
    );
  }

  static async open(
    progress: Progress,
    profile: Profile,
    options: ContextOptions,
    Driver = CmuxDriver,
  ): Promise<CmuxContext> {
    const context = new CmuxContext(profile, options, Driver);
    const opening = Promise.withResolvers<void>();
    context.firstTab.events.on(
      "closed",
      ({ reason }) => opening.reject(new DeadTabError(`Cannot open a tab: ${reason}`)),
    );
    try {
      context.firstTab.open(progress).then(opening.resolve, opening.reject);
      await opening.promise;
      if (!profile.isIsolated) {
        // What the previous spec left would otherwise be seen by this one, and be taken for the user's.
        await Promise.all(profile.tidying);
        await context.#cookies.protectExisting(progress);
      }
      return context;
    } catch (error) {
      await context[Symbol.asyncDispose]();
      throw error;
    }
  }

  get lacks(): ReadonlySet<Feature> {
    return this.firstTab.lacks;
  }

  emulate(progress: Progress, emulation: Emulation): Promise<void> {
    return this.firstTab.emulate(progress, emulation);
  }

  async addInitScript(progress: Progress, source: string): Promise<void> {
    if (!this.firstTab.wasClosed) await this.firstTab.addContextScript(progress, source);
  }

  async intercept(progress: Progress, decide: Interceptor, refuse: (error: TabspecError) => void): Promise<void> {
    if (!this.firstTab.wasClosed) await this.firstTab.intercept(progress, decide, refuse);
  }

  onBaseUrl(url: string): void {
    this.#baseUrl = url;
  }

  cookies(progress: Progress, urls: readonly string[] | "all"): Promise<Cookie[]> {
    return this.#cookies.list(progress, urls);
  }

  setCookies(progress: Progress, cookies: readonly NewCookie[]): Promise<void> {
    return this.#cookies.set(progress, cookies);
  }

  deleteCookies(progress: Progress, cookies: readonly Cookie[] | "all"): Promise<void> {
    return cookies === "all" ? this.#cookies.clear(progress, "refuse") : this.#cookies.delete(progress, cookies);
  }

  /** In the user's profile, takes back what the spec left on our own site. Nothing there is theirs. */
  async #tidy(origin: string): Promise<void> {
    const tidied = attemptWithin(TIDY_PATIENCE_MS, async (progress) => {
      await this.#cookies.clear(progress, "skip", [new URL(origin).hostname]);
      if (!this.firstTab.wasClosed) await this.firstTab.tidyStorage(progress);
    });
    this.profile.tidying.add(tidied);
    await tidied;
    this.profile.tidying.delete(tidied);
  }

  async #dispose(): Promise<void> {
    const { originToTidy } = this.firstTab;
    if (originToTidy) await this.#tidy(originToTidy);
    await this.firstTab.release();
    await this.profile.release();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#disposal ??= this.#dispose();
  }
}
