import { send } from "./channel.ts";
import { stackOf } from "./stack.ts";
import { sendLastTexts } from "./texts.ts";

const { inspect } = Deno;

function describe(thrown: unknown): { name: string; message: string } {
  if (!(thrown instanceof Error)) return { name: "Error", message: `The script threw ${inspect(thrown)}` };
  const cause = thrown.cause instanceof Error ? `\nCaused by: ${thrown.cause.message}` : "";
  return { name: `${thrown.name}`, message: `${thrown.message}${cause}` };
}

export function sendFailure(thrown: unknown, remark = ""): void {
  const { name, message } = describe(thrown);
  sendLastTexts();
  send({ type: "failed", error: { name, message: message + remark, at: stackOf(thrown) } });
}
