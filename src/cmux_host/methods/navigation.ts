import { needsConsent, parseAddress } from "../address.ts";
import { type Call, type Method, type Methods, onTab } from "../app.ts";
import { BLANK } from "../browser_tab.ts";
import { naming } from "../layout.ts";
import { missing, RpcError } from "../rpc_error.ts";
import { LATE, within } from "../timing.ts";
import { snapshotAfter } from "./snapshot.ts";

/** An engine may cancel a load and only then report the download that it became. */
const DOWNLOAD_GRACE_MS = 300;
/** An engine need not report a jump to the fragment that the page is already at. */
const FRAGMENT_GRACE_MS = 200;

/** Long enough for a client's next call to reach the old document, on Chromium too. */
const HEAD_START_MS = 10;

/** Answers before the load has even begun. */
function beginSoon(start: () => Promise<unknown>): void {
  setTimeout(() => start().catch(() => {}), HEAD_START_MS);
}

/** Starts a load. Later releases then wait for its commit. */
async function begin({ app, tab }: Call, url: string, start: () => Promise<void>, isJump = false): Promise<void> {
  if (needsConsent(url)) return;
  if (!app.dialect.awaitsCommit) return beginSoon(start);
  const replaced = tab.loading;
  const ended = Promise.withResolvers<RpcError | void>();
  const fail = (code: string, message: string) => ended.resolve(new RpcError(code, message, { url }));
  const cancel = () => fail("navigation_cancelled", "The navigation was cancelled");
  let grace = isJump ? setTimeout(() => ended.resolve(), FRAGMENT_GRACE_MS) : undefined;

  start().catch((error: Error) => fail("navigation_failed", error.message));
  const stop = tab.events.on("event", (event) => {
    if ((event.type === "committed" && !tab.showsErrorPage) || event.type === "download") ended.resolve();
    else if (event.type === "urlChanged" && isJump) ended.resolve();
    else if (event.type === "superseded") cancel();
    else if (["closed", "crashed", "replaced"].includes(event.type)) fail("stale_state", "The browser surface changed");
    // That is the error page of an earlier load, which this one has cut off.
    else if (event.type === "failed" && event.url === BLANK) return;
    else if (event.type === "failed" && !event.cancelled) fail("navigation_failed", event.message);
    else if (event.type === "failed" && event.url !== replaced) grace ??= setTimeout(cancel, DOWNLOAD_GRACE_MS);
  });
  const outcome = await within(app.timing.commit, ended.promise);
  stop();
  clearTimeout(grace);
  if (outcome === LATE) throw new RpcError("navigation_timeout", "Timed out waiting for the navigation", { url });
  if (outcome) throw outcome;
}

export function navigate(call: Call, url: string): Promise<void> {
  const { tab } = call;
  const hasPage = !tab.showsErrorPage && !tab.isCrashed;
  const isJump = hasPage && url.includes("#") && url.split("#")[0] === tab.url.split("#")[0];
  return begin(call, url, () => tab.load(url), isJump);
}

function navigation(work: (call: Call) => Promise<void> | void): Method {
  return onTab(async (call) => {
    await work(call);
    return { ...naming("window", call.surface.pane.workspace.window), ...await snapshotAfter(call) };
  }, { needsId: true });
}

/** Later releases do not say what was wrong with the target of a load. */
function loading(work: (call: Call) => Promise<void>): Method {
  const method = navigation(work);
  return (app, params) => {
    if (!app.dialect.hidesNavigationTarget || app.layout.idIn(params, "surface_id")) return method(app, params);
    throw new RpcError("invalid_params", app.say("Browser operation failed"));
  };
}

export const NAVIGATION_METHODS: Methods = {
  "browser.navigate": loading((call) => {
    const { params, tab } = call;
    const url = parseAddress(params.string("url") ?? missing("url"));
    const expected = params.string("expected_url");
    if (expected && expected !== tab.url) {
      throw new RpcError("stale_state", "The browser URL has changed", { expected_url: expected, url: tab.url });
    }
    return navigate(call, url);
  }),
  "browser.reload": loading((call) => begin(call, call.tab.url, () => call.tab.reload())),
  "browser.back": navigation(({ tab }) => beginSoon(() => tab.traverse("back"))),
  "browser.forward": navigation(({ tab }) => beginSoon(() => tab.traverse("forward"))),
};
