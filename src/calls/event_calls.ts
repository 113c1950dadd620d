/** Waits for things that happen to a tab, and the objects that they give. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import { decodeBody } from "../base/text.ts";
import { EVENT_NAMES, type EventName } from "../sandbox/messages.ts";
import type { Arrivals } from "../tab/arrivals.ts";
import { unsupported } from "../tab/capabilities.ts";
import type { Body, Exchange } from "../tab/driver.ts";
import { ScriptFunction } from "../tab/page_function.ts";
import type { AnsweredDialog } from "../tab/tab.ts";
import { matchesUrl } from "../tab/url_match.ts";
import { type Call, call, type CallContext, writing } from "./definition.ts";
import { checkWritable, parseJson, saveFile } from "./files.ts";
import { matcher, onlyTime, options, scriptFunction } from "./parameters.ts";
import { Handed } from "./remotes.ts";

/** How long a popup may stay blank before we take it that it is meant to. */
const POPUP_PATIENCE_MS = 500;

function describeDialog({ type, message, accepted }: AnsweredDialog) {
  return { type, message, accepted };
}

async function waitForResponse(context: CallContext, wanted: z.output<typeof matcher>): Promise<Handed> {
  const { tab, progress, awaited, remotes } = context;
  const matches = async (exchange: Exchange) =>
    wanted instanceof ScriptFunction
      ? !!await wanted.invoke(await remotes.handResponse(exchange))
      : matchesUrl(wanted, exchange.url);
  const key = wanted instanceof ScriptFunction ? wanted.source : String(wanted);
  return remotes.handResponse(await tab.traffic.waitForResponse(progress, { key, awaited, matches }));
}

/** Waits for an arrival, and gives what `hand` makes of it. */
async function next<T>(
  context: CallContext,
  arrivals: Arrivals<T>,
  hand: (item: T) => unknown,
  predicate?: ScriptFunction,
) {
  const { progress, awaited } = context;
  progress.obstacle = {
    reason: "none came",
    next: "Wait for it straight after the action that causes it, or set the wait up before",
  };
  const matches = predicate && (async (item: T) => !!await predicate.invoke(hand(item)));
  const item = await arrivals.wait(progress, { key: predicate?.source ?? "", awaited, matches });
  return { item, handed: hand(item) };
}

const WAITS: Record<EventName, (context: CallContext, predicate?: ScriptFunction) => Promise<unknown>> = {
  response: (context, predicate) => waitForResponse(context, predicate ?? ""),
  async popup(context, predicate) {
    const { tab, progress, remotes, dialect } = context;
    if (tab.driver.lacks.has("popups")) throw unsupported("popups");
    const { item, handed } = await next(context, tab.popups, (popup) => remotes.handTab(popup, dialect), predicate);
    await item.navigation.waitForFirstPage(progress, POPUP_PATIENCE_MS);
    return handed;
  },
  download: async (context, predicate) =>
    (await next(context, context.tab.downloads, (download) => context.remotes.handDownload(download), predicate))
      .handed,
  dialog: async (context, predicate) => (await next(context, context.tab.dialogs, describeDialog, predicate)).handed,
  console: async (context, predicate) =>
    (await next(context, context.tab.consoleLines, handConsoleLine, predicate)).handed,
  pageerror: async (context, predicate) =>
    (await next(context, context.tab.pageErrors, ({ message }) => toPageError(message), predicate)).handed,
};

export function handConsoleLine(line: { level: string; text: string }): Handed {
  return new Handed({ kind: "console", ...line }, line.text);
}

export function toPageError(text: string): Error {
  const [, name = "Error", message = text] = /^(\w*Error): (.*)$/s.exec(text) ?? [];
  return Object.assign(new Error(message), { name });
}

export const EVENT_CALLS: Record<string, Call> = {
  waitForResponse: call(
    "wait",
    "wait for the response",
    { url: matcher, options: onlyTime },
    (context, { url }) => waitForResponse(context, url),
  ),
  waitForPopup: call("wait", "wait for a popup", { options: onlyTime }, (context) => WAITS.popup(context)),
  waitForDownload: call("wait", "wait for a download", { options: onlyTime }, (context) => WAITS.download(context)),
  waitForDialog: call("wait", "wait for a dialog", { options: onlyTime }, (context) => WAITS.dialog(context)),
  waitForEvent: {
    ...call("wait", "wait for the event", {
      event: z.enum(EVENT_NAMES),
      options: options({ predicate: scriptFunction.optional() }),
    }, (context, { event, options }) => WAITS[event](context, options.predicate)),
    rearrange: (
      [event, second, ...rest],
    ) => [event, second instanceof ScriptFunction ? { predicate: second } : second, ...rest],
  },
  dialogs: call("read", "list dialogs", {}, async ({ tab, progress }) => {
    await tab.driver.refresh(progress);
    return tab.dialogs.all.filter(({ readyAt }) => readyAt).map(({ item }) => describeDialog(item));
  }),
  setDialogPolicy: call(
    "read",
    "set the dialog policy to",
    {
      action: z.enum(["accept", "dismiss"]),
      options: options({ promptText: z.string().optional() }),
    },
    ({ tab, progress }, { action, options }) =>
      tab.driver.setDialogPolicy(progress, { action, promptText: options.promptText }),
  ),
};

function bodyCalls(bodyOf: (context: CallContext) => Promise<Body>): Record<string, Call> & { bytes: Call } {
  const reading = (convert: (bytes: Uint8Array, context: CallContext) => unknown) =>
    call("wait", "read the body of", { options: onlyTime }, async (context) => {
      context.progress.obstacle = {
        reason: "it has not finished arriving",
        next: "A stream has no end to wait for. Check what the page shows instead",
      };
      const body = await context.progress.race(bodyOf(context));
      if ("missing" in body) throw new TabspecError(`it is not available: ${body.reason}`);
      return convert(body.bytes, context);
    });
  const bytes = reading((bytes) => bytes);
  return { bytes, body: bytes, buffer: bytes, json: reading(parseJson), text: reading(textOf) };
}

function textOf(bytes: Uint8Array, { remotes, objectId, receiverKind }: CallContext): string {
  const type = receiverKind === "response" ? remotes.exchange(objectId).response?.headers["content-type"] : undefined;
  return decodeBody(bytes, type);
}

export const RESPONSE_CALLS: Record<string, Call> = bodyCalls(({ remotes, objectId }) =>
  remotes.exchange(objectId).body
);

const downloadBody = bodyCalls(({ remotes, objectId }) => remotes.download(objectId).body);

export const DOWNLOAD_CALLS: Record<string, Call> = {
  ...downloadBody,
  saveAs: writing(call("wait", "save", { path: z.string(), options: onlyTime }, async (context, { path }) => {
    const real = checkWritable(context.workspace, path);
    await saveFile(context, real, await downloadBody.bytes.run(context, {}) as Uint8Array);
  })),
};
