import type { Receiver } from "../../sandbox/messages.ts";
import type { Tab } from "../../tab/tab.ts";
import type { RequestJar } from "./request_jar.ts";

export interface Timeouts {
  action?: number;
  navigation?: number;
}

const NAVIGATES = /^(goto|goBack|goForward|reload|setContent|waitFor(URL|Navigation|LoadState))$/;
/** In Playwright these have no limit, or that of `expect`. */
const UNLIMITED = /^(expect\.|internal\.|evaluate|waitForTimeout$)/;

/** What a test has set, with `test.use` or as it runs. */
export class PageSettings {
  baseUrl: string | undefined;
  testIdAttribute: string | undefined;
  /** The context's extra headers, which `page.request` sends too. */
  headers: Record<string, string> = {};
  /** The test has closed its page. The tab stays, since the record may still need a picture of it. */
  isClosed = false;
  /** Work that was begun outside any call, and that later calls rely on. */
  pending: Promise<void> | undefined;
  /** The localStorage that the test began with. */
  seeded: RequestJar["origins"] = [];
  readonly jars: Map<number, RequestJar> = new Map();
  readonly #timeouts = new Map<Tab | "context", Timeouts>();

  setTimeouts(owner: Tab | "context", timeouts: Timeouts): void {
    this.#timeouts.set(owner, { ...this.#timeouts.get(owner), ...timeouts });
  }

  timeoutFor({ playwright, kind }: Receiver, tab: Tab, member: string): number | undefined {
    if (!playwright || UNLIMITED.test(member) || kind === "response" || kind === "download") return undefined;
    const [own, shared] = [this.#timeouts.get(tab), this.#timeouts.get("context")];
    return NAVIGATES.test(member)
      ? own?.navigation ?? own?.action ?? shared?.navigation
      : own?.action ?? shared?.action;
  }

  /** Does `work` after what is pending already. */
  queue(work: () => Promise<void>, onError: (error: unknown) => void): void {
    const done = this.pending = Promise.resolve(this.pending).then(work).catch(onError).finally(() => {
      if (this.pending === done) this.pending = undefined;
    });
  }
}
