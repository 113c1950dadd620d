/**
 * Fires `change` before a field loses the focus, as Enter does. The engine fires its own on blur and cannot be told
 * that this has been done, so from then on its event is corrected.
 */
import { announce } from "./events.ts";
import { focusedIn, type TextField, viewOf } from "./tree.ts";

/** For fields with edits that no `change` has reported, the value before them. */
const uncommitted = new WeakMap<Element, string>();
const watched = new WeakSet<Element>();
const committed = new WeakSet<Element>();

function takeEdit(field: TextField): boolean {
  const isEdited = (uncommitted.get(field) ?? field.value) !== field.value;
  uncommitted.delete(field);
  return isEdited;
}

/** Call before each edit. */
export function noteEdit(field: TextField): void {
  if (!uncommitted.has(field)) uncommitted.set(field, field.value);
  if (watched.has(field)) return;
  watched.add(field);

  const view = viewOf(field);
  const visit = new AbortController();
  const options = { capture: true, signal: visit.signal };
  // The event does not leave a shadow root.
  const root = field.getRootNode() === field.ownerDocument ? view : field.getRootNode();
  root.addEventListener("change", (event) => {
    if (!event.isTrusted || event.target !== field) return;
    // Edits by real keys are not noted here, so the engine is doubted only after an event of ours.
    if (!takeEdit(field) && committed.has(field)) event.stopImmediatePropagation();
  }, options);
  root.addEventListener("blur", (event) => {
    if (event.target !== field || (!event.isTrusted && focusedIn(field.ownerDocument) === field)) return;
    visit.abort();
    watched.delete(field);
    // The engine keeps quiet about an edit that restores the value which it last knew.
    const [isEdited, wasCommitted] = [takeEdit(field), committed.delete(field)];
    if (isEdited && wasCommitted && event.isTrusted) {
      field.dispatchEvent(new view.Event("change", { bubbles: true }));
    }
  }, options);
}

export async function commit(field: TextField): Promise<void> {
  if (!takeEdit(field)) return;
  committed.add(field);
  await announce(field, "change");
}
