/** Reports input that goes into a password field. It does so beforehand, since the page may send it on at once. */
import { attemptWithin, type Progress } from "../base/progress.ts";
import type { InputEvent } from "../page/input_events.ts";
import type { Focus, PasswordField } from "../page/passwords.ts";
import type { Located } from "./elements.ts";
import type { Tab } from "./tab.ts";

const FRAME_PATIENCE_MS = 2000;

/** @param isCallsText The call's own text or key is part of it. */
export type PasswordListener = (field: PasswordField, isCallsText: boolean) => void;

const listeners = new WeakMap<Progress, PasswordListener>();

export function listenForPasswords(progress: Progress, listener: PasswordListener): void {
  listeners.set(progress, listener);
}

/** The characters that `events` are about, and those that they enter. Enter and Tab are none. */
function textOf(events: InputEvent[], what: "all" | "entered"): string {
  const counted = what === "all" ? events : events.filter(({ type }) => type !== "keyUp");
  return counted.map((event) => "text" in event && !/^[\r\n\t]$/.test(event.text) ? event.text : "").join("");
}

export function beforeInput(progress: Progress, events: InputEvent[], field: PasswordField | undefined): void {
  const listener = listeners.get(progress);
  if (!field || !listener) return;
  const entered = textOf(events, "entered");
  // It may replace a selection, or follow what is there.
  if (entered.length > 1) listener({ ...field, value: entered }, true);
  listener({ ...field, value: field.value + entered }, textOf(events, "all") !== "");
}

/** The page may have changed the text, or moved the focus to a password field halfway through it. */
export function afterInput(progress: Progress, events: InputEvent[], { password }: Focus): void {
  if (password?.value) listeners.get(progress)?.(password, textOf(events, "entered").endsWith(password.value));
}

/** The password field that has the focus, in whichever frame. */
export async function focusedPassword(tab: Tab, progress: Progress): Promise<PasswordField | undefined> {
  if (!listeners.has(progress)) return undefined;
  const main = tab.mainFrame.id;
  const { password, isInFrame } = await tab.elements.once(progress, main, "settle");
  if (!isInFrame) return password;
  const inner = tab.driver.frames().filter(({ id }) => id !== main).map(({ id }) =>
    attemptWithin(FRAME_PATIENCE_MS, (probe) => tab.elements.once(probe, id, "settle"), progress.signal)
  );
  return (await Promise.all(inner)).find((focus) => focus?.password)?.password;
}

/** The element at `at`, if it is a password field and `events` are about a character. */
export async function passwordAt(
  tab: Tab,
  progress: Progress,
  { frameId, query }: Located,
  events: InputEvent[],
): Promise<PasswordField | undefined> {
  if (!listeners.has(progress) || !textOf(events, "all")) return undefined;
  const value = await tab.elements.once(progress, frameId, "read", query, "password");
  return typeof value === "string" ? { value, names: [] } : undefined;
}
