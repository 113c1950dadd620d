/** The objects that listeners get for the native layer's events. */
import type { Exchange } from "../../engine.ts";
import type { NativeEvent } from "../wire.ts";
import type { FrameCore, PageCore } from "./core.ts";
import { type FileGiven, fs, readFiles } from "./files.ts";
import { Locator } from "./locator.ts";

type Of<Name> = Extract<NativeEvent, { event: Name }>;

export function dialogOf(
  page: PageCore,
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
  frame: FrameCore,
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

export function downloadOf(page: PageCore, { downloadId, url, suggestedFilename }: Of<"download.started">) {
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

export function requestOf(page: PageCore, { url, method, resourceType, headers }: Exchange) {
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
