/** Storage, dialogs, logs, styles and frames. */
import { type DialogRecord, type HostGlobals, keepLast } from "./globals.ts";

export type StorageType = "local" | "session";

const KEPT_DIALOGS = 128;
const globals = self as HostGlobals;

function storageOf(type: StorageType): Storage | undefined {
  try {
    return type === "session" ? sessionStorage : localStorage;
  } catch {
    return undefined;
  }
}

/** @returns Null if the document has no storage. */
export function readStorage(_: Document, type: StorageType, key: string | null) {
  const storage = storageOf(type);
  if (!storage) return null;
  if (key !== null) return { value: storage.getItem(key) };
  const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index)!);
  return { value: Object.fromEntries(keys.map((key) => [key, storage.getItem(key)])) };
}

/** @returns False if the document has no storage. */
export function writeStorage(_: Document, type: StorageType, items: [string, unknown][], clearFirst: boolean): boolean {
  const storage = storageOf(type);
  if (clearFirst) storage?.clear();
  for (const [key, value] of items) storage?.setItem(key, String(value ?? ""));
  return !!storage;
}

function hookDialogs(): NonNullable<HostGlobals["__cmuxDialogs"]> {
  const state: NonNullable<HostGlobals["__cmuxDialogs"]> = { queue: [], confirm: false, prompt: null };
  const record = (type: DialogRecord["type"], message: unknown, default_text: string | null = null) =>
    keepLast(
      state.queue,
      { type, message: String(message ?? ""), default_text, timestamp_ms: Date.now() },
      KEPT_DIALOGS,
    );
  self.alert = (message?: unknown) => record("alert", message);
  self.confirm = (message) => {
    record("confirm", message);
    return state.confirm;
  };
  self.prompt = (message, preset) => {
    record("prompt", message, preset?.toString());
    return state.prompt ?? String(preset ?? "");
  };
  return state;
}

/** Takes the oldest record. That dialog has long returned, so the answer is for later ones of its type. */
export function answerDialog(_: Document, accept: boolean, text: string | null) {
  const state = globals.__cmuxDialogs ??= hookDialogs();
  const dialog = state.queue.shift();
  if (dialog?.type === "confirm") state.confirm = accept;
  if (dialog?.type === "prompt") state.prompt = accept ? text ?? "" : null;
  return dialog ? { dialog, remaining: state.queue.length } : null;
}

export function readLog(_: Document, name: "__cmuxConsoleLog" | "__cmuxErrorLog", clear: boolean): object[] {
  const log = globals[name] ?? [];
  return clear ? log.splice(0) : log;
}

export function addStyle(document: Document, css: string): void {
  const parent = document.head ?? document.documentElement;
  if (parent) return parent.append(Object.assign(document.createElement("style"), { textContent: css }));
  // Chromium runs init scripts before there is any element.
  new MutationObserver((_, observer) => {
    observer.disconnect();
    addStyle(document, css);
  }).observe(document, { childList: true });
}

export function checkFrame(document: Document, selector: string): "missing" | "crossOrigin" | "reachable" {
  const frame = document.querySelector(selector);
  if (!frame || !("contentDocument" in frame)) return "missing";
  return frame.contentDocument ? "reachable" : "crossOrigin";
}
