/** Takes a tab from the last page of one spec to a blank page, with its context emptied, and checks each step. */
import type { CDPSession } from "puppeteer-core";
import type { Progress } from "../../../base/progress.ts";
import type { HeadlessDriver } from "../driver.ts";
import type { Footprint } from "./footprint.ts";

/** Its message says why the tab is given up. */
export class NotResetError extends Error {}

export interface UsedTab {
  browserContextId: string;
  /** The spec's routes and emulation end with its session. */
  tab: HeadlessDriver;
  footprint: Footprint;
  /** Whether its browser has no other context now. */
  isAlone(): boolean;
  /** That of the blank page which the tab was opened with. */
  firstEntryId: number | undefined;
}

function ensure(holds: unknown, otherwise: string): void {
  if (!holds) throw new NotResetError(otherwise);
}

/** No handler of the page runs from here on, `pagehide` included. A promise still may, so its writes are watched for. */
function silence({ tab, footprint }: UsedTab): Promise<unknown> {
  const { session } = tab;
  session.removeAllListeners();
  footprint.watchDocuments(session);
  const onLateWork = () => footprint.block("its page was still at work");
  session.on("DOMStorage.domStorageItemAdded", onLateWork).on("DOMStorage.domStorageItemUpdated", onLateWork);
  session.on("Network.requestWillBeSent", ({ type }) => type === "Document" || onLateWork());
  session.on("Target.attachedToTarget", onLateWork);
  return Promise.all([
    session.send("Emulation.setScriptExecutionDisabled", { value: true }),
    // They would reach the blank page that the next spec begins on.
    tab.dropScripts(),
    session.send("DOMStorage.enable"),
    // A document keeps the touch events that it was made with.
    tab.emulation.hasTouch && session.send("Emulation.setTouchEmulationEnabled", { enabled: false }),
  ]);
}

async function leave(session: CDPSession, start: () => Promise<unknown>): Promise<void> {
  const committed = new Promise((resolve) =>
    session.on("Page.frameNavigated", ({ frame }) => frame.parentId || resolve(0))
  );
  await Promise.all([committed, start()]);
}

/**
 * Only the blank page that the tab began with may load things from loopback. One that is navigated to counts as public.
 * So the tab goes back to that entry of its history, which must be another document than the one it is on.
 */
async function returnToFirstEntry({ tab: { session }, firstEntryId }: UsedTab): Promise<void> {
  const { entries, currentIndex } = await session.send("Page.getNavigationHistory");
  ensure(entries[0]!.id === firstEntryId && entries[0]!.url === "about:blank", "its blank page had left the history");
  if (!currentIndex) return await leave(session, () => session.send("Page.reload"));
  if (entries[currentIndex]!.url.startsWith("about:")) {
    await leave(session, () => session.send("Page.navigate", { url: "about:blank?away" }));
  }
  await leave(session, () => session.send("Page.navigateToHistoryEntry", { entryId: entries[0]!.id }));
}

/** Rejects unless one of the tab's frames is on `origin`. */
async function clearWebStorage(session: CDPSession, origin: string): Promise<void> {
  await Promise.all([true, false].map(async (isLocalStorage) => {
    const storageId = { storageKey: `${origin}/`, isLocalStorage };
    const [, { entries }] = await Promise.all([
      session.send("DOMStorage.clear", { storageId }),
      session.send("DOMStorage.getDOMStorageItems", { storageId }),
    ]);
    ensure(!entries.length, "its web storage could not be emptied");
  }));
}

/** `sessionStorage` can be reached only through a document, so an origin that the tab has left gets an empty one. */
async function clearEveryWebStorage({ tab: { session }, footprint }: UsedTab): Promise<void> {
  const origins = [...footprint.origins];
  const tries = await Promise.allSettled(origins.map((origin) => clearWebStorage(session, origin)));
  const left = origins.filter((_, i) => tries[i]!.status === "rejected");
  if (left.length) {
    session.on("Fetch.requestPaused", ({ requestId, resourceType }) => {
      const empty = { requestId, responseCode: 200, responseHeaders: [{ name: "content-type", value: "text/html" }] };
      if (resourceType === "Document") session.send("Fetch.fulfillRequest", { ...empty, body: "" }).catch(() => {});
    });
    await session.send("Fetch.enable", { patterns: [{ urlPattern: "http*" }] });
  }
  for (const origin of left) {
    await leave(session, () => session.send("Page.navigate", { url: origin }));
    await clearWebStorage(session, origin);
  }
}

async function clearPage({ session }: HeadlessDriver): Promise<void> {
  // Its answer also shows that the browser has the blank page in its history, which may lag behind the renderer's.
  await session.send("Runtime.evaluate", { expression: 'name = ""' });
  await session.send("Page.resetNavigationHistory");
  const { entries } = await session.send("Page.getNavigationHistory");
  ensure(entries.length === 1 && entries[0]!.url === "about:blank", "its history could not be emptied");
}

async function clearContext(used: UsedTab): Promise<void> {
  const { browserContextId, tab: { session, context }, footprint } = used;
  // Emptying the HTTP cache also empties the memory cache of every other renderer in the browser.
  ensure(!footprint.mayHaveCached || used.isAlone(), "it used the HTTP cache while another context was open");
  const [{ connection }, origins] = [context.chromium, [...footprint.origins]];
  await Promise.all([
    ...origins.map((origin) => session.send("Storage.clearDataForOrigin", { origin, storageTypes: "all" })),
    connection.send("Storage.clearCookies", { browserContextId }),
    connection.send("Browser.resetPermissions", { browserContextId }),
    footprint.mayHaveCached && session.send("Network.clearBrowserCache"),
    // This empties the renderer's own cache of responses. Compiled code is kept by its source text, and stays.
    session.send("Network.setCacheDisabled", { cacheDisabled: true }),
  ]);
  const [{ cookies }, ...usages] = await Promise.all([
    connection.send("Storage.getCookies", { browserContextId }),
    ...origins.map((origin) => session.send("Storage.getUsageAndQuota", { origin })),
  ]);
  ensure(!cookies.length, "a cookie was set after they were cleared");
  ensure(usages.every(({ usage }) => !usage), "its storage could not be emptied");
}

/** @throws {NotResetError} */
export async function wipe(progress: Progress, used: UsedTab): Promise<void> {
  const { tab, footprint } = used;
  const origins = footprint.origins.size;
  await Promise.all([silence(used), clearEveryWebStorage(used)]);
  await returnToFirstEntry(used);
  await progress.until(footprint.changes, () => !footprint.workers.size);
  await Promise.all([clearPage(tab), clearContext(used)]);
  ensure(footprint.origins.size === origins, "its page was still navigating");
  ensure(!footprint.obstacle, footprint.obstacle!);
}
