/** Playwright's dialect: a module's `page`, `context` and `request`, and what is reached through them. */
import type { Dialect } from "../core/dialect.ts";
import { EXPECT_CALLS } from "../expect/mod.ts";
import { ON_PAGES_ROUTE, ON_REQUEST } from "./api_requests.ts";
import { ON_BROWSER, ON_CONTEXT } from "./context.ts";
import { dialogListeners } from "./dialogs.ts";
import { frameElement, ON_DOCUMENT, ON_PAGE } from "./documents.ts";
import { BY_SELECTOR, ON_HANDLE, ON_LOCATOR } from "./elements.ts";
import { CONTEXT_EVENTS, EVENTS } from "./event_sources.ts";
import { EVENT_WAITS } from "./events.ts";
import { hideHighlight } from "./highlights.ts";
import { HISTORY } from "./history.ts";
import { LOCATOR_HANDLERS } from "./overlays.ts";
import { IN_DOCUMENT, ON_VALUE } from "./page_code.ts";
import { pdf } from "./pdf.ts";
import { remarkOn } from "./phrases.ts";
import { SNAPSHOTS } from "./snapshots.ts";
import { obeySocketRoute, routeWebSocket } from "./socket_routes.ts";
import { emulateMedia, ON_PAGE_OR_CONTEXT } from "./surroundings.ts";
import { presetTimeout } from "./timeouts.ts";
import { ON_DOWNLOAD, ON_RESPONSE } from "./transfers.ts";
import { WEB_STORAGE } from "./web_storage.ts";

export const PLAYWRIGHT: Dialect = {
  members: {
    browser: { ...ON_BROWSER, "internal.socket": obeySocketRoute },
    context: { ...ON_CONTEXT, routeWebSocket },
    request: ON_REQUEST,
    page: {
      ...BY_SELECTOR,
      ...ON_DOCUMENT,
      ...ON_PAGE,
      ...ON_PAGE_OR_CONTEXT,
      ...EVENT_WAITS,
      ...HISTORY,
      ...LOCATOR_HANDLERS,
      ...SNAPSHOTS,
      ...WEB_STORAGE,
      emulateMedia,
      hideHighlight,
      pdf,
      routeWebSocket,
      ...EXPECT_CALLS.tab,
    },
    frame: { ...BY_SELECTOR, ...ON_DOCUMENT, frameElement, ...EXPECT_CALLS.frame },
    locator: { ...ON_LOCATOR, ...EXPECT_CALLS.element },
    handle: { ...ON_HANDLE, ...EXPECT_CALLS.element },
    value: ON_VALUE,
    worker: IN_DOCUMENT,
    response: ON_RESPONSE,
    download: ON_DOWNLOAD,
    route: ON_PAGES_ROUTE,
  },
  selectors: { isPlain: true, isStrict: true, isLenient: true },
  events: EVENTS,
  contextEvents: CONTEXT_EVENTS,
  remarkOn,
  dialogListeners,
  presetTimeout,
};
