import type { ScriptFailure } from "../../protocol/messages.ts";
import { send } from "./channel.ts";
import { stackOf } from "./stack.ts";
import { sendLastTexts } from "./texts.ts";

const { inspect } = Deno;

function describe(thrown: unknown): { name: string; message: string } {
  if (!(thrown instanceof Error)) return { name: "Error", message: `The script threw ${inspect(thrown)}` };
  const cause = thrown.cause instanceof Error ? `\nCaused by: ${thrown.cause.message}` : "";
  return { name: `${thrown.name}`, message: `${thrown.message}${cause}` };
}

export function describeFailure(thrown: unknown, remark = ""): ScriptFailure {
  const { name, message } = describe(thrown);
  return { name, message: message + remark, at: stackOf(thrown) };
}

export function sendFailure(thrown: unknown, remark = ""): void {
  sendLastTexts();
  send({ type: "failed", error: describeFailure(thrown, remark) });
}
