/** A script's calls about one element. */
import * as z from "zod";
import { rootOf } from "../../protocol/objects.ts";
import * as actions from "../../tab/actions.ts";
import { drag } from "../../tab/drag.ts";
import { type Calls, onTab } from "../core/call.ts";
import { bySelector, type Member } from "../core/dialect.ts";
import { readUploads } from "../core/files.ts";
import { onlyTime, selector, several } from "../core/parameters.ts";
import { inDocument } from "../core/places.ts";
import type { OnHandle, OnTab } from "../core/scope.ts";
import * as shared from "../core/shared/elements.ts";
import { evaluatingOn } from "../core/shared/evaluation.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { displayedScreenshot } from "./screenshot.ts";

const type = shared.type;
const select = onTab({
  effect: "acts",
  hasTrailingTime: true,
  verb: "select in",
  parameters: { "...values": several(shared.choice) },
  run: ({ tab, progress, target }, { values }) => actions.select(tab, progress, target, values),
});
const uploadFile = onTab({
  effect: "acts",
  hasTrailingTime: true,
  verb: "upload to",
  parameters: { "...paths": several(z.string()) },
  run: async (scope, { paths }) =>
    actions.upload(scope.tab, scope.progress, scope.target, await readUploads(scope, paths)),
});

const ON_ELEMENT = {
  ...shared.ON_ELEMENT,
  blur: shared.blur,
  clear: shared.clear,
  type,
  pressSequentially: type,
  select,
  selectOption: select,
  uploadFile,
  setInputFiles: uploadFile,
  scrollIntoView: shared.scrollIntoView,
  scrollIntoViewIfNeeded: shared.scrollIntoView,
  text: shared.reading("read the text of", "text"),
  html: shared.reading("read the HTML of", "html"),
  value: shared.ON_ELEMENT.inputValue,
  attr: shared.ON_ELEMENT.getAttribute,
  count: shared.countMatches,
  boundingBox: shared.boundingBox,
  waitFor: shared.waiting("attached"),
} satisfies Calls<OnTab>;

/** They always take a selector, and look for it inside what they are called on. */
const SEARCHES = bySelector({
  ...shared.FINDERS,
  waitForSelector: shared.waiting("attached"),
  $eval: evaluatingOn("first"),
  $$eval: evaluatingOn("all"),
});

/** For tabs and frames. */
export const BY_SELECTOR: Record<string, Member<OnTab>> = {
  ...bySelector(ON_ELEMENT),
  ...SEARCHES,
  text: { ...ON_ELEMENT.text, takesSelector: true, defaultSelector: "body" },
  html: { ...ON_ELEMENT.html, takesSelector: true, defaultSelector: "html" },
};

const ON_HANDLE_OR_LOCATOR: Calls<OnTab> = {
  ...SEARCHES,
  ...ON_ELEMENT,
  evaluate: evaluatingOn("first"),
  press: shared.press,
  ariaSnapshot: shared.snapshot,
  dragTo: onTab({
    effect: "acts",
    verb: "drag",
    parameters: { to: selector, options: onlyTime },
    run: (scope, { to }) => drag(scope.tab, scope.progress, scope.target, inDocument(scope, to)),
  }),
};

export const ON_HANDLE: Calls<OnHandle> = { ...ON_HANDLE_OR_LOCATOR, ...shared.ON_HANDLE, screenshot };

export const ON_LOCATOR: Calls<OnTab> = {
  ...ON_HANDLE_OR_LOCATOR,
  ...shared.ON_LOCATOR,
  // As Playwright's does.
  waitFor: shared.waiting("visible"),
  waitHandle: shared.waiting("attached"),
  evaluateAll: evaluatingOn("all"),
  screenshot: {
    ...screenshot,
    run: (scope, args) => (rootOf(scope.receiver).kind === "tab" ? displayedScreenshot : screenshot).run(scope, args),
  },
};
