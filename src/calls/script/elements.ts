/** A script's calls about one element. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { type Box, NO_MATCH } from "../../page/protocol.ts";
import { rootOf } from "../../protocol/objects.ts";
import * as actions from "../../tab/actions.ts";
import { controlOf } from "../../tab/control.ts";
import { drag } from "../../tab/drag.ts";
import { type Calls, onTab } from "../core/call.ts";
import { bySelector, type Member } from "../core/dialect.ts";
import { flag, milliseconds, onlyTime, options, point, selector, several } from "../core/parameters.ts";
import { inDocument } from "../core/places.ts";
import type { OnHandle, OnTab } from "../core/scope.ts";
import * as shared from "../core/shared/elements.ts";
import { evaluatingOn } from "../core/shared/evaluation.ts";
import { screenshot } from "../core/shared/screenshots.ts";
import { HIGHLIGHTS } from "../playwright/highlights.ts";
import { filePayload, uploadsOf } from "../playwright/uploads.ts";
import { BORROWED } from "./borrowed.ts";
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
  parameters: {
    "...paths": several(z.union([z.string(), filePayload], "expected a path or { name, mimeType, buffer }")),
  },
  run: async (scope, { paths }) =>
    actions.upload(scope.tab, scope.progress, scope.target, await uploadsOf(scope, paths)),
});

const COMMON_STYLES = ["display", "visibility", "opacity", "position", "width", "height", "color", "background-color"]
  .concat("font-family", "font-size", "font-weight");
const styles = onTab({
  effect: "reads",
  verb: "read the styles of",
  parameters: { names: z.array(z.string()).default(COMMON_STYLES), options: onlyTime },
  run: async ({ tab, progress, target }, { names }) => (await tab.elements.on(progress, target, "styles", names)).value,
});
const highlight = onTab({
  effect: "sets",
  isLong: true,
  verb: "highlight",
  parameters: { options: options({ duration: milliseconds.optional() }) },
  async run(scope, { options: { duration } }) {
    if (!await shared.firstMatch(scope)) throw new TabspecError(NO_MATCH);
    await HIGHLIGHTS.highlight!.run(scope, { options: { style: "" } });
    if (duration === undefined) return;
    await scope.progress.sleep(duration);
    await HIGHLIGHTS.hideHighlight!.run(scope, {});
  },
});

const ON_ELEMENT = {
  ...shared.ON_ELEMENT,
  ...BORROWED.element,
  tap: onTab({
    effect: "acts",
    verb: "tap",
    parameters: { options: options({ ...shared.AIMING, modifiers: shared.modifiers }) },
    run({ tab, progress, target }, { options }) {
      // Synthetic input has no touch.
      controlOf(tab.driver);
      return actions.tap(tab, progress, target, options);
    },
  }),
  styles,
  highlight,
  box: shared.boundingBox,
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
    parameters: {
      to: selector,
      options: options({ force: flag, sourcePosition: point.optional(), targetPosition: point.optional() }),
    },
    run: (scope, { to, options }) => drag(scope.tab, scope.progress, scope.target, inDocument(scope, to), options),
  }),
};

export const ON_HANDLE: Calls<OnHandle> = {
  ...ON_HANDLE_OR_LOCATOR,
  ...shared.ON_HANDLE,
  ...BORROWED.handle,
  screenshot,
  isIntersectingViewport: onTab({
    effect: "reads",
    verb: "measure",
    async run(scope) {
      const [box, view] = [await shared.boundingBox.run(scope, {}) as Box | null, scope.tab.driver.viewport()];
      return !!box && box.x < view.width && box.y < view.height && box.x + box.width > 0 && box.y + box.height > 0;
    },
  }),
};

export const ON_LOCATOR: Calls<OnTab> = {
  ...ON_HANDLE_OR_LOCATOR,
  ...shared.ON_LOCATOR,
  ...BORROWED.locator,
  wait: shared.waiting("visible"),
  scroll: onTab({
    effect: "acts",
    verb: "scroll",
    parameters: { options: options({ scrollTop: z.number().optional(), scrollLeft: z.number().optional() }) },
    run: (scope, { options: { scrollTop: top, scrollLeft: left } }) =>
      evaluatingOn("first").run(scope, {
        fn: "(element, to) => void element.scrollTo(to)",
        args: [{ top, left, behavior: "instant" }],
      }),
  }),
  // As Playwright's does.
  waitFor: shared.waiting("visible"),
  waitHandle: shared.waiting("attached"),
  evaluateAll: evaluatingOn("all"),
  screenshot: {
    ...screenshot,
    run: (scope, args) => (rootOf(scope.receiver).kind === "tab" ? displayedScreenshot : screenshot).run(scope, args),
  },
};
