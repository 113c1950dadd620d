/** The calls of a module's `page`, and of what is reached through it. A kind that is not here has the script's. */
import type { Receiver } from "../../sandbox/messages.ts";
import { EXPECT_CALLS } from "../expect/mod.ts";
import { type Member, members } from "../members.ts";
import { ON_REQUEST } from "./api_requests.ts";
import { emulateMedia, ON_CONTEXT, ON_PAGE_OR_CONTEXT } from "./context.ts";
import { ON_DOCUMENT, ON_PAGE } from "./documents.ts";
import { BY_SELECTOR, ON_HANDLE, ON_LOCATOR, SEARCHES } from "./elements.ts";
import { EVENT_WAITS } from "./events.ts";
import { ON_DOWNLOAD, ON_RESPONSE } from "./transfers.ts";

export const PLAYWRIGHT_MEMBERS: Partial<Record<Receiver["kind"], Map<string, Member>>> = {
  page: members(BY_SELECTOR, {
    ...ON_DOCUMENT,
    ...ON_PAGE,
    ...ON_PAGE_OR_CONTEXT,
    ...EVENT_WAITS,
    emulateMedia,
    ...EXPECT_CALLS.tab,
  }),
  frame: members(BY_SELECTOR, { ...ON_DOCUMENT, ...EXPECT_CALLS.frame }),
  handle: members(SEARCHES, { ...ON_HANDLE, ...EXPECT_CALLS.element }),
  locator: members({}, { ...ON_LOCATOR, ...EXPECT_CALLS.element }),
  response: members({}, ON_RESPONSE),
  download: members({}, ON_DOWNLOAD),
  context: members({}, ON_CONTEXT),
  request: members({}, ON_REQUEST),
};
