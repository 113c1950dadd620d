import { messageOf } from "../../../base/errors.ts";
import { notice } from "../../../report/html/view/blobs.ts";
import { button } from "../../../report/html/view/dom.ts";
import type { RunSummary } from "../../http/service.ts";

/** The time alone, if it is today's. */
export function when(time: string): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(
    undefined,
    isToday ? { timeStyle: "medium" } : { dateStyle: "medium", timeStyle: "short" },
  );
}

export function runName({ spec, tab }: Pick<RunSummary, "spec" | "tab">): string {
  return `${spec ?? "Script"}${tab === undefined ? "" : ` on tab ${tab}`}`;
}

/** A button that waits for its work, and says beside itself why that failed. */
export function actionButton(label: string, act: () => Promise<void>): HTMLButtonElement {
  let complaint: HTMLElement | undefined;
  const element = button("chip", label, async () => {
    if (element.ariaDisabled) return;
    // `disabled` would drop the focus.
    element.ariaDisabled = "true";
    complaint?.remove();
    await act().catch((error) => element.before(complaint = notice(messageOf(error))));
    element.ariaDisabled = null;
  });
  return element;
}
