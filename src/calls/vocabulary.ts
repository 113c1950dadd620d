/** Which object has which calls. */
import { EVENT_NAMES, PAGE_EVENT_NAMES, type Receiver, type Vocabulary } from "../sandbox/messages.ts";
import { DOCUMENT_CALLS } from "./document_calls.ts";
import { ELEMENT_CALLS, HANDLE_CALLS, LOCATOR_CALLS, SCOPED_CALLS } from "./element_calls.ts";
import { DOWNLOAD_CALLS, EVENT_CALLS, RESPONSE_CALLS } from "./event_calls.ts";
import { EXPECT_CALLS } from "./expect/mod.ts";
import { REFINERS } from "./locators.ts";
import { type Member, members } from "./members.ts";
import { PLAYWRIGHT_MEMBERS } from "./playwright/mod.ts";
import { ROUTE_CALLS, ROUTING_CALLS } from "./route_calls.ts";
import { STORAGE_CALLS } from "./storage_calls.ts";
import { BROWSER_CALLS, GLOBAL_CALLS, TAB_CALLS } from "./tab_calls.ts";
import { toolCall } from "./tool_calls.ts";

const onDocument = { ...ELEMENT_CALLS, ...SCOPED_CALLS };
const tab = members(onDocument, {
  ...DOCUMENT_CALLS,
  ...TAB_CALLS,
  ...EVENT_CALLS,
  ...STORAGE_CALLS,
  ...EXPECT_CALLS.tab,
  ...ROUTING_CALLS,
});

const MEMBERS: Record<Receiver["kind"], Map<string, Member>> = {
  tab,
  page: tab,
  frame: members(onDocument, { ...DOCUMENT_CALLS, ...EXPECT_CALLS.frame }),
  handle: members(SCOPED_CALLS, { ...ELEMENT_CALLS, ...HANDLE_CALLS, ...EXPECT_CALLS.element }),
  locator: members(SCOPED_CALLS, { ...ELEMENT_CALLS, ...LOCATOR_CALLS, ...EXPECT_CALLS.element }),
  response: members({}, RESPONSE_CALLS),
  download: members({}, DOWNLOAD_CALLS),
  route: members({}, ROUTE_CALLS),
  browser: members({}, BROWSER_CALLS),
  context: new Map(),
  request: new Map(),
  global: members({}, { ...GLOBAL_CALLS, ...EXPECT_CALLS.global }),
};

export function memberOf({ kind, playwright }: Receiver, name: string): Member | undefined {
  if (kind === "global" && name.startsWith("tool.")) {
    return { call: toolCall(name.slice("tool.".length)), takesSelector: false };
  }
  return (playwright && PLAYWRIGHT_MEMBERS[kind] || MEMBERS[kind]).get(name);
}

/** Matchers are reached through `expect` alone, and internal calls through our own objects. */
function namesIn(table: Partial<typeof MEMBERS>, kind: Receiver["kind"]): string[] {
  return [...(table[kind] ?? MEMBERS[kind]).keys()].filter((name) => !/^(expect|internal)\./.test(name));
}

function objectsOf(table: Partial<typeof MEMBERS>): Vocabulary["members"] {
  return {
    tab: namesIn(table, "tab"),
    frame: namesIn(table, "frame"),
    handle: namesIn(table, "handle"),
    locator: namesIn(table, "locator"),
    response: namesIn(table, "response"),
    download: namesIn(table, "download"),
    route: namesIn(table, "route"),
    browser: namesIn(table, "browser"),
  };
}

const VOCABULARY: Vocabulary = {
  members: objectsOf(MEMBERS),
  refiners: { any: Object.keys(REFINERS.any), locator: Object.keys(REFINERS.locator) },
  events: EVENT_NAMES,
  actions: [
    ...new Set(
      Object.values(MEMBERS).flatMap((table) => [...table])
        .filter(([, { call }]) => call.kind.endsWith("action") || call.writes).map(([name]) => name),
    ),
  ],
};

const PLAYWRIGHT: Vocabulary["playwright"] = {
  members: {
    ...objectsOf(PLAYWRIGHT_MEMBERS),
    tab: namesIn(PLAYWRIGHT_MEMBERS, "page"),
    context: namesIn(PLAYWRIGHT_MEMBERS, "context"),
    request: namesIn(PLAYWRIGHT_MEMBERS, "request"),
  },
  events: PAGE_EVENT_NAMES,
};

export function vocabularyFor(form: "script" | "module"): Vocabulary {
  return form === "module" ? { ...VOCABULARY, playwright: PLAYWRIGHT } : VOCABULARY;
}
