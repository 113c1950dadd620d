import { type Child, el, withAttributes } from "../../../report/html/view/dom.ts";
import { captioned, duration, statusSign } from "../../../report/html/view/labels.ts";
import type { ToolTest } from "../model.ts";

function testLine({ title, status, durationMs, error }: ToolTest): HTMLElement {
  const time = status !== "skipped" && duration(durationMs);
  return el(
    "li",
    "",
    statusSign(status),
    el("span", "", title),
    el("span", "aside", time),
    error && el("p", "", error),
  );
}

/** How each test of a test file ended. */
export function testList(tests?: ToolTest[]): Child {
  return tests && captioned("Tests", withAttributes(el("ul", "tests", tests.map(testLine)), { "aria-label": "Tests" }));
}
