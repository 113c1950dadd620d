import * as z from "zod";
import type { TabEvent } from "../../browser_tab.ts";
import { LATE, within } from "../../timing.ts";
import type { Attachment } from "../attachment.ts";
import { inTime, NativeError } from "../native_error.ts";
import { type NativeCalls, onTab } from "./call.ts";

const QUIET_NETWORK_MS = 500;
/** WebKit cancels a load that turns into a download before it tells of the download. */
const DOWNLOAD_NEWS_MS = 200;
const ERROR_PAGE_MS = 1000;

const WAITING = {
  waitUntil: z.enum(["commit", "domcontentloaded", "load", "networkidle"]).default("load"),
  timeoutMs: z.number().default(30_000),
};
type Waiting = z.output<z.ZodObject<typeof WAITING>>;

interface Move extends Waiting {
  /** Where it leads, if that is known. */
  url?: string;
  isReload?: boolean;
  /** @returns False if there is nowhere to go. */
  start(): Promise<boolean | void>;
}

/** Resolves at the commit, or with nothing if there was nowhere to go. */
function commit({ tab }: Attachment, { url, isReload, start }: Move, owned: DisposableStack) {
  const { promise, resolve, reject } = Promise.withResolvers<{ status?: number } | undefined>();
  const after = (ms: number, action: () => void) => owned.adopt(setTimeout(action, ms), clearTimeout);
  const fail = (message: string) => reject(new NativeError("invalid", message));
  const interrupt = () => fail(`Navigation to "${url ?? tab.url}" was interrupted by another navigation`);
  // Another load's end may still be reported after ours has begun.
  const ours = new Set([url]);
  let failure: string | undefined;
  const onEvent = (event: TabEvent) => {
    switch (event.type) {
      case "network":
        return event.stage === "request" && ours.add(event.exchange.url);
      case "dialog":
        return event.dialog.type === "beforeunload" && ours.add(undefined);
      case "committed":
        return failure ? fail(failure) : tab.showsErrorPage || resolve({ status: event.status });
      case "urlChanged":
        return !isReload && (!url || event.url === url) && resolve({});
      case "downloadStarted":
        return resolve({});
      case "failed":
        if (event.cancelled) return (ours.has(undefined) || ours.has(event.url)) && after(DOWNLOAD_NEWS_MS, interrupt);
        failure = `${event.message} at ${url ?? event.url}`;
        return after(ERROR_PAGE_MS, () => fail(failure!));
      case "crashed":
        return reject(new NativeError("crashed", "The page has crashed"));
      case "superseded":
      case "replaced":
        return interrupt();
    }
  };
  const staysAtFragment = url === tab.url && url.includes("#") && !tab.showsErrorPage && !tab.isCrashed;
  start().then((canGo) => canGo === false ? resolve(undefined) : staysAtFragment && resolve({}), reject);
  owned.defer(tab.events.on("event", onEvent));
  return promise;
}

async function reach(attachment: Attachment, state: Waiting["waitUntil"], owned: DisposableStack): Promise<void> {
  const { changes, requestsInFlight, tab } = attachment;
  while (state !== "commit" && ![state, "load"].includes(attachment.loadState) && !owned.disposed) {
    if (tab.isCrashed) throw new NativeError("crashed", "The page has crashed");
    await changes.next();
  }
  if (state !== "networkidle") return;
  const traffic = () =>
    new Promise((resolve) => owned.defer(tab.events.on("event", ({ type }) => type === "network" && resolve(type))));
  while (!owned.disposed && (await within(QUIET_NETWORK_MS, traffic()) !== LATE || requestsInFlight.size));
}

async function navigate(attachment: Attachment, move: Move) {
  using owned = new DisposableStack();
  const arrive = async () => {
    const outcome = await attachment.act(() => {
      const { promise: abandoned, resolve } = Promise.withResolvers<undefined>();
      owned.defer(() => resolve(undefined));
      return Promise.race([commit(attachment, move, owned), abandoned]);
    });
    if (outcome) await reach(attachment, move.waitUntil, owned);
    return outcome && { url: attachment.tab.url, ...outcome };
  };
  return await inTime(move.timeoutMs, `navigating to "${move.url ?? attachment.tab.url}"`, arrive());
}

export function goTo(attachment: Attachment, { url: given, ...waiting }: Waiting & { url: string }) {
  const url = URL.parse(given)?.href;
  if (!url) throw new NativeError("invalid", "Invalid URL");
  const start = () => attachment.tab.load(url, { asksConsent: !attachment.isOwn });
  return navigate(attachment, { url, start, ...waiting });
}

export const NAVIGATION_CALLS: NativeCalls = {
  "tab.navigate": onTab({ url: z.string(), ...WAITING }, goTo),

  "tab.reload": onTab(WAITING, async (attachment, waiting) => {
    const { status } = await navigate(attachment, {
      isReload: true,
      start: () => attachment.tab.reload(),
      ...waiting,
    }) ?? {};
    return status && { status };
  }),

  "tab.history": onTab({ delta: z.number().default(-1), ...WAITING }, async (attachment, { delta, ...waiting }) => {
    const start = () => attachment.tab.traverse(delta < 0 ? "back" : "forward");
    const outcome = await navigate(attachment, { start, ...waiting });
    return outcome && { url: outcome.url };
  }),
};
