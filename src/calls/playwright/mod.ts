/** Playwright's dialect: a module's `page`, `context` and `request`, and what is reached through them. */
import type { Dialect } from "../core/dialect.ts";
import { ON_ROUTE } from "../core/shared/routes.ts";
import { EXPECT_CALLS } from "../expect/mod.ts";
import { ON_REQUEST } from "./api_requests.ts";
import { ON_CONTEXT } from "./context.ts";
import { dialogListeners } from "./dialogs.ts";
import { ON_DOCUMENT, ON_PAGE } from "./documents.ts";
import { BY_SELECTOR, ON_HANDLE, ON_LOCATOR } from "./elements.ts";
import { EVENT_WAITS, EVENTS } from "./events.ts";
import { emulateMedia, ON_PAGE_OR_CONTEXT } from "./surroundings.ts";
import { presetTimeout } from "./timeouts.ts";
import { ON_DOWNLOAD, ON_RESPONSE } from "./transfers.ts";

export const PLAYWRIGHT: Dialect = {
  members: {
    context: ON_CONTEXT,
    request: ON_REQUEST,
    page: {
      ...BY_SELECTOR,
      ...ON_DOCUMENT,
      ...ON_PAGE,
      ...ON_PAGE_OR_CONTEXT,
      ...EVENT_WAITS,
      emulateMedia,
      ...EXPECT_CALLS.tab,
    },
    frame: { ...BY_SELECTOR, ...ON_DOCUMENT, ...EXPECT_CALLS.frame },
    locator: { ...ON_LOCATOR, ...EXPECT_CALLS.element },
    handle: { ...ON_HANDLE, ...EXPECT_CALLS.element },
    response: ON_RESPONSE,
    download: ON_DOWNLOAD,
    route: ON_ROUTE,
  },
  selectors: { isPlain: true, isStrict: true },
  events: EVENTS,
  dialogListeners,
  presetTimeout,
};
