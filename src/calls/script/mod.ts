/** The dialect of scripts: `tab`, puppeteer's `page`, and the globals that every spec has. */
import type { Dialect } from "../core/dialect.ts";
import { OWN_SYNTAX } from "../core/places.ts";
import { DOWNLOAD_BODY, RESPONSE_BODY, saveAs } from "../core/shared/bodies.ts";
import { ON_ROUTE } from "../core/shared/routes.ts";
import { EXPECT_CALLS } from "../expect/mod.ts";
import { BORROWED } from "./borrowed.ts";
import { CHOOSER_ANSWERS } from "./choosers.ts";
import { ON_DOCUMENT } from "./documents.ts";
import { watching } from "./early_watch.ts";
import { BY_SELECTOR, ON_HANDLE, ON_LOCATOR } from "./elements.ts";
import { EVENT_CALLS, EVENTS } from "./events.ts";
import { GLOBALS, ON_BROWSER } from "./globals.ts";
import { HISTORY_CALLS } from "./history.ts";
import { addInitScript } from "./init_scripts.ts";
import { ROUTE_CALLS } from "./routes.ts";
import { SEEING } from "./seeing.ts";
import { STORAGE_CALLS } from "./storage.ts";
import { ON_PAGE, ON_TAB } from "./tab.ts";
import { presetTimeout } from "./timeouts.ts";

// A page's `request` is Playwright's HTTP client.
const { request, ...SHARED_HISTORY } = HISTORY_CALLS;

const ON_ANY_TAB = {
  ...BY_SELECTOR,
  ...ON_DOCUMENT,
  ...SEEING,
  ...SHARED_HISTORY,
  ...EVENT_CALLS,
  ...STORAGE_CALLS,
  ...EXPECT_CALLS.tab,
};

export const SCRIPT: Dialect = {
  members: {
    global: { ...GLOBALS, ...EXPECT_CALLS.global },
    browser: ON_BROWSER,
    tab: watching({ ...ON_ANY_TAB, ...ON_TAB, request: request! }),
    page: watching({ ...ON_ANY_TAB, ...ON_PAGE }),
    frame: watching({ ...BY_SELECTOR, ...ON_DOCUMENT, ...SEEING, ...EXPECT_CALLS.frame }),
    locator: watching({ ...ON_LOCATOR, ...EXPECT_CALLS.element }),
    handle: watching({ ...ON_HANDLE, ...CHOOSER_ANSWERS, ...EXPECT_CALLS.element }),
    value: BORROWED.value,
    context: { ...BORROWED.context, ...ROUTE_CALLS, addInitScript },
    request: BORROWED.request,
    response: RESPONSE_BODY,
    download: { ...DOWNLOAD_BODY, saveAs },
    route: ON_ROUTE,
  },
  selectors: OWN_SYNTAX,
  events: EVENTS,
  presetTimeout,
  dialogListeners: ({ tab, ask }) => ({ isOn }) => tab.driver.handleDialogs(isOn ? ask : undefined),
};
