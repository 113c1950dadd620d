import * as z from "zod";
import { type Call, type Methods, onTab, type Result } from "../app.ts";
import { operate, sourceOf } from "../operations.ts";
import type { StorageType } from "../page/state.ts";
import { Fields } from "../params.ts";
import { requiredSelector } from "../refs.ts";
import { missing, notFound, RpcError } from "../rpc_error.ts";
import { runAlways } from "./scripting.ts";

export const Stored = z.object({ value: z.unknown() }).nullable();
const Log = z.array(z.unknown());

function storageType({ params }: Call): StorageType {
  return params.string("storage", "type")?.toLowerCase() === "session" ? "session" : "local";
}

function noStorage(type: StorageType): never {
  throw new RpcError("invalid_state", "Storage unavailable", { type });
}

async function store(call: Call, items: [string, unknown][], clearFirst: boolean): Promise<Result> {
  const type = storageType(call);
  return await operate(call, z.boolean(), ["writeStorage", type, items, clearFirst]) ? { type } : noStorage(type);
}

/** Runs no script, so it works while the page is blocked. */
async function answerRealDialog({ params, tab }: Call, accepted: boolean): Promise<Result | null> {
  const view = await tab.view;
  const [dialog, ...others] = view.dialogs;
  if (!dialog) return null;
  const { id, type, message, defaultText } = dialog;
  await view.answerDialog(id, accepted, params.rawString("text", "prompt_text") ?? defaultText);
  return { dialog: { type, message, default_text: type === "prompt" ? defaultText : null }, remaining: others.length };
}

async function answerDialog(call: Call, accepted: boolean): Promise<Result> {
  const { app, params } = call;
  const answered = app.dialect.answersRealDialogs
    ? await answerRealDialog(call, accepted)
    : await operate(call, Fields.nullable(), ["answerDialog", accepted, params.string("text", "prompt_text") ?? null]);
  return answered ? { accepted, ...answered } : notFound(app.say("No pending dialog"), { pending: [] });
}

async function listConsole(call: Call, clear = false): Promise<Result> {
  const entries = await operate(call, Log, ["readLog", "__cmuxConsoleLog", clear]);
  return { entries, count: entries.length };
}

export const PAGE_STATE_METHODS: Methods = {
  "browser.storage.get": onTab(async (call) => {
    const type = storageType(call);
    const key = call.params.string("key") ?? null;
    return { type, key, ...await operate(call, Stored, ["readStorage", type, key]) ?? noStorage(type) };
  }),

  "browser.storage.set": onTab(async (call) => {
    const key = call.params.string("key") ?? missing("key");
    const { value } = call.params.fields;
    if (value === undefined) missing("value");
    return { ...await store(call, [[key, value]], false), key };
  }),

  "browser.storage.clear": onTab(async (call) => ({ ...await store(call, [], true), cleared: true })),

  "browser.dialog.accept": onTab((call) => answerDialog(call, true)),
  "browser.dialog.dismiss": onTab((call) => answerDialog(call, false)),

  "browser.console.list": onTab((call) => listConsole(call, call.params.boolean("clear"))),
  "browser.console.clear": onTab((call) => listConsole(call, true)),

  "browser.errors.list": onTab(async (call) => {
    const errors = await operate(call, Log, ["readLog", "__cmuxErrorLog", call.params.boolean("clear") ?? false]);
    return { errors, count: errors.length };
  }),

  "browser.addstyle": onTab(async (call) => {
    const css = call.params.string("css", "style", "content") ?? missing("css/style content");
    const styles = ++call.tab.added.styles;
    await runAlways(call, sourceOf(["addStyle", css]));
    return { styles };
  }),

  "browser.frame.select": onTab(async (call) => {
    const selector = requiredSelector(call);
    const found = await operate(call, z.string(), ["checkFrame", selector]);
    if (found === "missing") notFound("Frame not found", { selector });
    if (found !== "reachable") {
      throw new RpcError("not_supported", "Cross-origin frames are not supported", { selector });
    }
    return { frame_selector: call.tab.frameSelector = selector };
  }),

  "browser.frame.main": onTab(({ tab }) => ({ frame_selector: tab.frameSelector = null })),
};
