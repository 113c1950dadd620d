/** How a user closes dialogs and popovers. */
import { fire } from "./events.ts";
import { focusedIn, lineage, queryDeep, viewOf } from "./tree.ts";

function dismissiblePopovers(doc: Document): HTMLElement[] {
  return queryDeep<HTMLElement>(doc, "[popover]")
    .filter((element) => /auto|hint/.test(element.popover ?? "") && element.matches(":popover-open"));
}

/** The order of the top layer cannot be read, but only the topmost modal dialog can hold the focus. */
export function topModal(doc: Document): HTMLDialogElement | undefined {
  const modals = queryDeep<HTMLDialogElement>(doc, "dialog:modal");
  const focused = lineage(focusedIn(doc)).find((element) => element.matches("dialog:modal"));
  return focused as HTMLDialogElement | undefined ?? modals.at(-1);
}

async function requestClose(dialog: HTMLDialogElement): Promise<void> {
  if (await fire(dialog, new (viewOf(dialog).Event)("cancel", { cancelable: true }))) dialog.close();
}

export async function dismissTopmost(doc: Document): Promise<void> {
  const modal = topModal(doc);
  const popover = dismissiblePopovers(doc).findLast((element) => !modal || !lineage(modal).includes(element));
  if (popover) popover.hidePopover();
  else if (modal && modal.getAttribute("closedby") !== "none") await requestClose(modal);
}

/** Closes the popovers that a press and its release both missed. Their own buttons toggle them by the click. */
export function dismissOutside(pressed: Element[], released: Element[]): void {
  const touched = [...pressed, ...released].flatMap((element) => {
    const toggled = (element as HTMLButtonElement).popoverTargetElement;
    return toggled ? [element, toggled] : [element];
  });
  const open = dismissiblePopovers(pressed[0]!.ownerDocument);
  // Open popovers are one nest, so those before the one touched hold it.
  const kept = open.findLastIndex((popover) => touched.includes(popover));
  for (const popover of open.slice(kept + 1).reverse()) if (popover.matches(":popover-open")) popover.hidePopover();
}
