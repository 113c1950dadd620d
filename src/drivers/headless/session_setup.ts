import type { CDPSession } from "puppeteer-core";
import { CALL_BINDING } from "../../page/protocol.ts";
import type { Emulation } from "../../tab/driver.ts";
import { clientHintsOf } from "./client_hints.ts";

interface InitScript {
  source: string;
  ids: Map<CDPSession, Promise<{ identifier: string }>>;
}

function addTo(session: CDPSession, { source, ids }: InitScript, runImmediately?: boolean): Promise<unknown> {
  ids.set(session, session.send("Page.addScriptToEvaluateOnNewDocument", { source, runImmediately }));
  return ids.get(session)!;
}

/** Pages of one process share the locale and the time zone, and the first to ask has set them for all. */
function unlessSet(error: Error): void {
  if (!/already in effect/.test(error.message)) throw error;
}

/** The init scripts and emulation that a spec has asked for, kept for the frames and popups to come. */
export class SessionSetup {
  readonly #scripts: InitScript[] = [];
  readonly #emulation: Emulation = {};

  /** @param shared Those of the whole context, which a tab's own come on top of. */
  constructor(readonly shared?: SessionSetup) {}

  addScript(source: string, sessions: CDPSession[]): Promise<unknown> {
    const script = { source, ids: new Map() };
    this.#scripts.push(script);
    return Promise.all(sessions.map((session) => addTo(session, script)));
  }

  removeScript(source: string): Promise<unknown> {
    const index = this.#scripts.findIndex((script) => script.source === source);
    const ids = index < 0 ? [] : [...this.#scripts.splice(index, 1)[0]!.ids];
    return Promise.allSettled(
      ids.map(async ([session, id]) => session.send("Page.removeScriptToEvaluateOnNewDocument", await id)),
    );
  }

  dropFrom(session: CDPSession): Promise<unknown> {
    return Promise.all([
      ...this.#allScripts.map(async ({ ids }) =>
        session.send("Page.removeScriptToEvaluateOnNewDocument", await ids.get(session))
      ),
      this.emulation.hasBinding && session.send("Runtime.removeBinding", { name: CALL_BINDING }),
    ]);
  }

  get #allScripts(): InitScript[] {
    return [...this.shared ? this.shared.#scripts : [], ...this.#scripts];
  }

  update(changes: Emulation): void {
    Object.assign(this.#emulation, changes);
  }

  get emulation(): Emulation {
    const [shared, own] = [this.shared?.emulation ?? {}, this.#emulation];
    const extraHTTPHeaders = (shared.extraHTTPHeaders ?? own.extraHTTPHeaders) &&
      { ...shared.extraHTTPHeaders, ...own.extraHTTPHeaders };
    return { ...shared, ...own, extraHTTPHeaders };
  }

  /** For a session that is new. @param hasDocument Whether its first document is there already. */
  prepare(session: CDPSession, hasDocument: boolean): Promise<unknown>[] {
    return [...this.emulateIn(session), ...this.#allScripts.map((script) => addTo(session, script, hasDocument))];
  }

  /** What applies to workers too. */
  emulateNetworkIn(session: CDPSession): Promise<unknown>[] {
    const { extraHTTPHeaders: headers, offline } = this.emulation;
    const conditions = { offline: !!offline, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };
    return [
      headers && session.send("Network.setExtraHTTPHeaders", { headers }),
      offline !== undefined && session.send("Network.emulateNetworkConditions", conditions),
    ].filter((sent) => sent instanceof Promise);
  }

  emulateIn(session: CDPSession): Promise<unknown>[] {
    const { locale, timezoneId, userAgent, media, hasTouch, geolocation, javaScriptEnabled, ...rest } = this.emulation;
    const preferences = {
      "prefers-color-scheme": rest.colorScheme,
      "prefers-reduced-motion": rest.reducedMotion,
      "prefers-contrast": rest.contrast,
      "forced-colors": rest.forcedColors,
    };
    const features = Object.entries(preferences).map(([name, value]) => ({ name, value: value ?? "" }));
    const hasMedia = [...Object.values(preferences), media].some((value) => value !== undefined);
    return [
      locale && session.send("Emulation.setLocaleOverride", { locale }).catch(unlessSet),
      timezoneId && session.send("Emulation.setTimezoneOverride", { timezoneId }).catch(unlessSet),
      (userAgent || locale) &&
      session.send("Emulation.setUserAgentOverride", {
        userAgent: userAgent ?? "",
        acceptLanguage: locale,
        userAgentMetadata: userAgent ? clientHintsOf(userAgent, rest.isMobile) : undefined,
      }),
      hasMedia && session.send("Emulation.setEmulatedMedia", { media: media ?? "", features }),
      hasTouch !== undefined && session.send("Emulation.setTouchEmulationEnabled", { enabled: hasTouch }),
      geolocation !== undefined &&
      session.send("Emulation.setGeolocationOverride", geolocation ? { accuracy: 0, ...geolocation } : {}),
      javaScriptEnabled !== undefined &&
      session.send("Emulation.setScriptExecutionDisabled", { value: !javaScriptEnabled }),
      rest.bypassCSP !== undefined && session.send("Page.setBypassCSP", { enabled: rest.bypassCSP }),
      rest.ignoreHTTPSErrors && session.send("Security.setIgnoreCertificateErrors", { ignore: true }),
      rest.hasBinding && session.send("Runtime.addBinding", { name: CALL_BINDING }),
      ...this.emulateNetworkIn(session),
    ].filter((sent) => sent instanceof Promise);
  }
}
