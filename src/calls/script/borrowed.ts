/** Calls that a script has just as Playwright's dialect declares them. */
import type { Member } from "../core/dialect.ts";
import type { Calls } from "../core/call.ts";
import type { OnContext, OnTab } from "../core/scope.ts";
import { withoutResult } from "../playwright/adapt.ts";
import { ON_REQUEST } from "../playwright/api_requests.ts";
import { CLOCK } from "../playwright/clock.ts";
import { ON_CONTEXT } from "../playwright/context.ts";
import { ON_DOCUMENT, ON_PAGE } from "../playwright/documents.ts";
import { ON_HANDLE, ON_LOCATOR } from "../playwright/elements.ts";
import { hideHighlight } from "../playwright/highlights.ts";
import { ON_VALUE } from "../playwright/page_code.ts";
import { pdf } from "../playwright/pdf.ts";
import { emulateMedia, ON_PAGE_OR_CONTEXT } from "../playwright/surroundings.ts";

function pick<Scope>(calls: Record<string, Member<Scope>>, ...names: string[]): Calls<Scope> {
  return Object.fromEntries(names.map((name) => [name, calls[name]!]));
}

const exposeFunction = withoutResult(ON_PAGE_OR_CONTEXT.exposeFunction!);

export const BORROWED = {
  element: pick<OnTab>(
    ON_LOCATOR,
    ...["click", "dblclick", "hover", "check", "uncheck", "setChecked", "dispatchEvent", "selectText"],
    ...["isVisible", "isHidden"],
  ),
  locator: pick(ON_LOCATOR, "evaluateHandle", "elementHandles"),
  handle: pick(
    ON_HANDLE,
    ...["evaluateHandle", "getProperty", "getProperties", "jsonValue", "ownerFrame", "waitForElementState"],
  ),
  value: ON_VALUE,
  document: pick(ON_DOCUMENT, "setContent", "addScriptTag", "addStyleTag", "evaluateHandle"),
  tab: {
    ...pick(ON_PAGE, "bringToFront"),
    ...pick(ON_PAGE_OR_CONTEXT, "setExtraHTTPHeaders"),
    ...CLOCK,
    ...{ emulateMedia, exposeFunction, hideHighlight, pdf },
  } satisfies Calls<OnTab>,
  context: {
    ...pick(ON_CONTEXT, "cookies", "addCookies", "clearCookies", "storageState", "newPage", "setExtraHTTPHeaders"),
    ...pick(ON_CONTEXT, "setOffline", "setGeolocation", "grantPermissions", "clearPermissions"),
    exposeFunction,
  } satisfies Calls<OnContext>,
  request: pick(ON_REQUEST, "get", "head", "post", "put", "patch", "delete", "fetch"),
};
