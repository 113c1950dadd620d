import * as z from "zod";
import { type Call, type Methods, onTab, type Result } from "../app.ts";
import type { KeyInput, Modifier } from "../engine.ts";
import { operate } from "../operations.ts";
import { locate, needsShift } from "../page/key_layout.ts";
import { missing, RpcError } from "../rpc_error.ts";
import { hasDocument } from "../scripts.ts";
import { LATE, within } from "../timing.ts";
import { snapshotAfter } from "./snapshot.ts";

type KeyAction = "press" | "keydown" | "keyup";

const STROKES = { press: ["down", "up"], keydown: ["down"], keyup: ["up"] } as const;
const MODIFIERS: Modifier[] = ["Alt", "Control", "Meta", "Shift"];

function strokeOf(type: KeyInput["type"], given: string, held: Set<Modifier>): KeyInput {
  const modifier = MODIFIERS.find((name) => name === given);
  if (modifier && type === "down") held.add(modifier);
  if (modifier && type === "up") held.delete(modifier);
  const key = held.has("Shift") && given.length === 1 ? given.toUpperCase() : given;
  const modifiers = MODIFIERS.filter((name) => held.has(name) || (name === "Shift" && needsShift(key)));
  return {
    type,
    key,
    code: locate(key)[0],
    text: key === "Enter" ? "\r" : key.length === 1 ? key : undefined,
    modifiers,
  };
}

async function sendTrusted(call: Call, action: KeyAction, key: string): Promise<void> {
  const { app, tab } = call;
  if (!await hasDocument(call)) {
    if (tab.isCrashed) throw new RpcError("stale_state", app.say("Browser operation failed"));
    throw new RpcError("timeout", app.say("Timed out waiting for the browser document to become ready"));
  }
  const view = await tab.view;
  const strokes = STROKES[action].map((type) => strokeOf(type, key, tab.heldModifiers));
  const sending = (async () => {
    for (const stroke of strokes) await view.key(stroke);
  })();
  // A key that opens a dialog has been delivered, though the page has not finished with it.
  const blocked = Promise.withResolvers<void>();
  const stop = tab.events.on("event", ({ type }) => type === "dialog" && blocked.resolve());
  const outcome = await within(app.timing.script, Promise.race([sending, blocked.promise])).finally(stop);
  if (outcome === LATE) throw new RpcError("timeout", app.say("Browser operation failed"));
}

async function keyAction(call: Call, action: KeyAction): Promise<Result> {
  const { pressesSpace, sendsTrustedKeys } = call.app.dialect;
  const given = (pressesSpace ? call.params.rawString("key") : call.params.string("key")) || missing("key");
  const key = pressesSpace && given === "Space" ? " " : given;
  // A chord, or a character that a US keyboard lacks, has no code.
  if (sendsTrustedKeys && locate(key)[0]) await sendTrusted(call, action, key);
  else await operate(call, z.unknown(), ["sendKey", action, key]);
  return snapshotAfter(call);
}

export const KEY_METHODS: Methods = {
  "browser.press": onTab((call) => keyAction(call, "press")),
  "browser.keydown": onTab((call) => keyAction(call, "keydown")),
  "browser.keyup": onTab((call) => keyAction(call, "keyup")),
};
