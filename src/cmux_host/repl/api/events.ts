/** The native layer's events, and the objects that listeners get for them. */
import type { Exchange } from "../../engine.ts";
import { type FileGiven, fs, readFiles } from "./files.ts";
import type { Frame } from "./frame.ts";
import { Locator } from "./locator.ts";
import type { Page } from "./page.ts";

export type NativeEvent =
  | { event: "tab.created"; openerTargetId: string }
  | { event: "tab.closed" | "tab.crashed" | "tab.replaced" }
  | { event: "tab.navigated"; frameId?: string; url: string }
  | { event: "tab.loadState"; state: string }
  | { event: "dialog.opened"; dialogId: string; type: string; message: string; defaultValue: string }
  | { event: "filechooser.opened"; chooserId: string; frameId?: string; element?: string; multiple: boolean }
  | { event: "download.started"; downloadId: string; url: string; suggestedFilename: string }
  | { event: "download.finished" }
  | { event: "console"; type: string; text: string }
  | { event: "pageerror"; message: string; stack: string }
  | { event: "request" | "response" | "requestfinished" | "requestfailed" } & Exchange;

type Of<Name> = Extract<NativeEvent, { event: Name }>;

export function dialogOf(
  page: Page,
  { dialogId, type, message, defaultValue }: Of<"dialog.opened">,
  onAnswer: () => void,
) {
  const respond = async (accept: boolean, promptText?: string) => {
    onAnswer();
    await page._call("dialog.respond", { dialogId, accept, promptText });
  };
  return {
    type: () => type,
    message: () => message,
    defaultValue: () => defaultValue,
    page: () => page,
    accept: (text?: string) => respond(true, text),
    dismiss: () => respond(false),
  };
}

export function chooserOf(
  frame: Frame,
  { chooserId, element, multiple }: Of<"filechooser.opened">,
  onAnswer: () => void,
) {
  const respond = async (answer: object) => {
    onAnswer();
    await frame.page()._call("filechooser.respond", { chooserId, ...answer });
  };
  return {
    multiple,
    isMultiple: () => multiple,
    page: () => frame.page(),
    element: () => element ? new Locator(frame.page(), () => Promise.resolve(frame), [{ handle: element }]) : null,
    setFiles: async (files: FileGiven | FileGiven[]) => await respond({ files: readFiles(files) }),
    cancel: () => respond({ cancel: true }),
  };
}

export function downloadOf(page: Page, { downloadId, url, suggestedFilename }: Of<"download.started">) {
  const path = async () => (await page._session.call<{ path: string }>("download.path", { downloadId })).path;
  return {
    url: () => url,
    suggestedFilename: () => suggestedFilename,
    page: () => page,
    path,
    saveAs: async (target: string) => fs.copyFileSync(await path(), target),
    failure: () => path().then(() => null, (error: Error) => error.message),
    // They do nothing in the app either.
    cancel: () => Promise.resolve(),
    delete: () => Promise.resolve(),
  };
}

export function requestOf(page: Page, { url, method, resourceType, headers }: Exchange) {
  const outcome: { failure?: string } = {};
  const request = {
    url: () => url,
    method: () => method,
    resourceType: () => resourceType,
    headers: () => headers,
    frame: () => page.mainFrame(),
    failure: () => outcome.failure === undefined ? null : { errorText: outcome.failure },
  };
  return { request, outcome };
}

export function responseOf({ url, status = 0, headers = {} }: Partial<Exchange>, request: unknown = null) {
  return {
    url: () => url,
    status: () => status,
    ok: () => status >= 200 && status < 300,
    headers: () => headers,
    request: () => request,
  };
}
