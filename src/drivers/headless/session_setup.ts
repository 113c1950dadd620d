import type { CDPSession } from "puppeteer-core";
import type { Emulation } from "../../tab/driver.ts";

/** The init scripts and emulation that a spec has asked for, kept for the frames and popups to come. */
export class SessionSetup {
  readonly #scripts: string[] = [];
  readonly #emulation: Emulation = {};

  /** @param shared Those of the whole context, which a tab's own come on top of. */
  constructor(readonly shared?: SessionSetup) {}

  addScript(source: string, sessions: CDPSession[]): Promise<unknown> {
    this.#scripts.push(source);
    return Promise.all(sessions.map((session) => session.send("Page.addScriptToEvaluateOnNewDocument", { source })));
  }

  update(changes: Emulation): void {
    Object.assign(this.#emulation, changes);
  }

  /** For a session that is new. @param hasDocument Whether its first document is there already. */
  prepare(session: CDPSession, hasDocument: boolean): Promise<unknown>[] {
    const scripts = [...this.shared ? this.shared.#scripts : [], ...this.#scripts];
    return [
      ...scripts.map((source) =>
        session.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately: hasDocument })
      ),
      ...this.emulateIn(session),
    ];
  }

  emulateIn(session: CDPSession): Promise<unknown>[] {
    const shared = this.shared ? this.shared.#emulation : {};
    const { locale, timezoneId, userAgent, colorScheme, reducedMotion, media, extraHTTPHeaders } = {
      ...shared,
      ...this.#emulation,
    };
    const features = [
      { name: "prefers-color-scheme", value: colorScheme ?? "" },
      { name: "prefers-reduced-motion", value: reducedMotion ?? "" },
    ];
    const hasMedia = [colorScheme, reducedMotion, media].some((value) => value !== undefined);
    // Pages of one process share these two, and the first to ask has set them for all.
    const unlessSet = (error: Error) => /already in effect/.test(error.message) || Promise.reject(error);
    return [
      locale && session.send("Emulation.setLocaleOverride", { locale }).catch(unlessSet),
      timezoneId && session.send("Emulation.setTimezoneOverride", { timezoneId }).catch(unlessSet),
      (userAgent || locale) &&
      session.send("Emulation.setUserAgentOverride", { userAgent: userAgent ?? "", acceptLanguage: locale }),
      hasMedia && session.send("Emulation.setEmulatedMedia", { media: media ?? "", features }),
      extraHTTPHeaders &&
      session.send("Network.setExtraHTTPHeaders", { headers: { ...shared.extraHTTPHeaders, ...extraHTTPHeaders } }),
    ].filter((sent) => sent instanceof Promise);
  }
}
