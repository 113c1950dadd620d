/** Which object has which calls. */
import { EVENT_NAMES, type Receiver, type Vocabulary } from "../sandbox/messages.ts";
import type { Call } from "./definition.ts";
import { DOCUMENT_CALLS } from "./document_calls.ts";
import { ELEMENT_CALLS, HANDLE_CALLS, LOCATOR_CALLS, SCOPED_CALLS } from "./element_calls.ts";
import { DOWNLOAD_CALLS, EVENT_CALLS, RESPONSE_CALLS } from "./event_calls.ts";
import { EXPECT_CALLS } from "./expect/mod.ts";
import { REFINERS } from "./locators.ts";
import { STORAGE_CALLS } from "./storage_calls.ts";
import { BROWSER_CALLS, GLOBAL_CALLS, TAB_CALLS } from "./tab_calls.ts";
import { ROUTE_CALLS, ROUTING_CALLS } from "./route_calls.ts";

export interface Member {
  call: Call;
  /** Its first argument says which element is meant. */
  takesSelector: boolean;
}

function members(withSelector: Record<string, Call>, without: Record<string, Call>): Map<string, Member> {
  const entries = (calls: Record<string, Call>, takesSelector: boolean) =>
    Object.entries(calls).map(([name, call]): [string, Member] => [name, { call, takesSelector }]);
  return new Map([...entries(withSelector, true), ...entries(without, false)]);
}

const onDocument = { ...ELEMENT_CALLS, ...SCOPED_CALLS };
const tab = members(onDocument, {
  ...DOCUMENT_CALLS,
  ...TAB_CALLS,
  ...EVENT_CALLS,
  ...STORAGE_CALLS,
  ...EXPECT_CALLS.tab,
  ...ROUTING_CALLS,
});

export const MEMBERS: Record<Receiver["kind"], Map<string, Member>> = {
  tab,
  page: tab,
  frame: members(onDocument, { ...DOCUMENT_CALLS, ...EXPECT_CALLS.frame }),
  handle: members(SCOPED_CALLS, { ...ELEMENT_CALLS, ...HANDLE_CALLS, ...EXPECT_CALLS.element }),
  locator: members(SCOPED_CALLS, { ...ELEMENT_CALLS, ...LOCATOR_CALLS, ...EXPECT_CALLS.element }),
  response: members({}, RESPONSE_CALLS),
  download: members({}, DOWNLOAD_CALLS),
  route: members({}, ROUTE_CALLS),
  browser: members({}, BROWSER_CALLS),
  global: members({}, { ...GLOBAL_CALLS, ...EXPECT_CALLS.global }),
};

/** Matchers are reached through `expect` alone. */
const namesOf = (kind: Receiver["kind"]) => [...MEMBERS[kind].keys()].filter((name) => !name.startsWith("expect."));

const VOCABULARY: Vocabulary = {
  members: {
    tab: namesOf("tab"),
    frame: namesOf("frame"),
    handle: namesOf("handle"),
    locator: namesOf("locator"),
    response: namesOf("response"),
    download: namesOf("download"),
    route: namesOf("route"),
    browser: namesOf("browser"),
  },
  refiners: { any: Object.keys(REFINERS.any), locator: Object.keys(REFINERS.locator) },
  events: EVENT_NAMES,
};

export function vocabularyFor(_form: "script" | "module"): Vocabulary {
  return VOCABULARY;
}
