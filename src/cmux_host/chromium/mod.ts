import { join } from "node:path";
import type { CDPSession, Protocol } from "puppeteer-core";
import { type Chromium, launchChromium } from "../../drivers/headless/launch.ts";
import type { Engine, EngineCookie, OpenView, Profile } from "../engine.ts";
import { ChromiumView } from "./view.ts";

/** Undoes one of the flags that the headless driver wants. */
const SLOW_HIDDEN_TIMERS = "--enable-blink-features=TimerThrottlingForBackgroundTabs";

/** Open views, by the id of their target. */
type Views = Map<string, ChromiumView>;

/** The sessions of pages that have no view yet, by the id of their target. Each page waits to be started. */
const waiting = new Map<string, CDPSession>();

function openerOf(connection: Chromium["connection"], views: Views, targetId: string, isPopup = false): OpenView {
  const session = waiting.get(targetId);
  waiting.delete(targetId);
  return async (size, onEvent) => {
    if (!session) throw new Error("the tab was closed");
    const view = new ChromiumView(connection, session, targetId, onEvent, () => views.delete(targetId));
    views.set(targetId, view);
    await view.setUp(size, isPopup);
    return view;
  };
}

async function createProfile({ connection, folder }: Chromium, views: Views): Promise<Profile> {
  const { browserContextId } = await connection.send("Target.createBrowserContext");
  await connection.send("Browser.setDownloadBehavior", {
    behavior: "allowAndName",
    browserContextId,
    downloadPath: join(folder, "downloads"),
    eventsEnabled: true,
  });
  const setCookie = async ({ expires, ...cookie }: EngineCookie) => {
    // To Chromium, an expiry of 0 or less means a session cookie.
    const cookies = [{ ...cookie, ...expires !== null && { expires: Math.max(1, expires) } }];
    await connection.send("Storage.setCookies", { browserContextId, cookies });
  };
  return {
    async openView(size, onEvent) {
      const target = { url: "about:blank", browserContextId, newWindow: true, ...size };
      const { targetId } = await connection.send("Target.createTarget", target);
      return openerOf(connection, views, targetId)(size, onEvent);
    },
    async cookies() {
      const { cookies } = await connection.send("Storage.getCookies", { browserContextId });
      return cookies.map(({ name, value, domain, path, secure, httpOnly, sameSite, session, expires }) => {
        return {
          name,
          value,
          domain,
          path,
          secure,
          httpOnly,
          expires: session ? null : expires,
          ...sameSite && { sameSite },
        };
      });
    },
    setCookie,
    deleteCookie: (cookie) => setCookie({ ...cookie, expires: 1 }),
    async [Symbol.asyncDispose]() {
      await connection.send("Target.disposeBrowserContext", { browserContextId }).catch(() => {});
    },
  };
}

function watchBrowser({ connection, folder }: Chromium, views: Views): void {
  const on = <Event>(name: string, listener: (event: Event) => void) => connection.on(name as never, listener as never);
  const downloads = new Map<string, { view?: ChromiumView; start: { id: string; url: string; filename: string } }>();
  on(
    "Browser.downloadWillBegin",
    ({ guid, url, suggestedFilename, frameId }: Protocol.Browser.DownloadWillBeginEvent) => {
      const view = [...views.values()].find((view) => view.frameIds.has(frameId));
      const start = { id: guid, url, filename: suggestedFilename };
      downloads.set(guid, { view, start });
      view?.onEvent({ type: "downloadStarted", ...start });
    },
  );
  on("Browser.downloadProgress", ({ guid, state }: Protocol.Browser.DownloadProgressEvent) => {
    const download = downloads.get(guid);
    if (!download || state === "inProgress") return;
    downloads.delete(guid);
    download.view?.onEvent({
      type: "download",
      ...download.start,
      ...state === "completed" ? { outcome: "saved", path: join(folder, "downloads", guid) } : { outcome: "failed" },
    });
  });
  on("Target.attachedToTarget", ({ sessionId, targetInfo }: Protocol.Target.AttachedToTargetEvent) => {
    const { targetId, openerId } = targetInfo;
    const session = connection.session(sessionId);
    if (session) waiting.set(targetId, session);
    if (!openerId || views.get(openerId)?.offerPopup(openerOf(connection, views, targetId, true))) return;
    waiting.delete(targetId);
    // Its opener waits with it.
    session?.send("Runtime.runIfWaitingForDebugger").catch(() => {});
    connection.send("Target.closeTarget", { targetId }).catch(() => {});
  });
  on("Target.targetDestroyed", ({ targetId }: Protocol.Target.TargetDestroyedEvent) => {
    views.get(targetId)?.onEvent({ type: "closeRequested" });
  });
}

/** @throws {EnvironmentError} */
export async function startChromium(options: { path?: string; sandbox: boolean }): Promise<Engine> {
  await using owned = new AsyncDisposableStack();
  const chromium = owned.use(await launchChromium({ ...options, headed: false, args: [SLOW_HIDDEN_TIMERS] }));
  const views: Views = new Map();
  const died = Promise.withResolvers<string>();
  let isDisposed = false;
  chromium.connection.onClose(() => isDisposed || died.resolve("Chromium has crashed or was closed"));
  owned.defer(() => void (isDisposed = true));
  watchBrowser(chromium, views);
  const filter = [{ type: "page" }];
  await chromium.connection.send("Target.setDiscoverTargets", { discover: true, filter });
  const attaching = { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter };
  await chromium.connection.send("Target.setAutoAttach", attaching);
  const resources = owned.move();
  return {
    died: died.promise,
    createProfile: () => createProfile(chromium, views),
    [Symbol.asyncDispose]: () => resources.disposeAsync(),
  };
}
