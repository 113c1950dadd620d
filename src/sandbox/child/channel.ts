/** The script process's line to the host. It holds on to what it needs, since a script may replace any global. */
import { LineSplitter } from "../../base/lines.ts";
import { encodeValue } from "../../base/value_codec.ts";
import { MESSAGE_MARK } from "../../protocol/framing.ts";
import type { HostMessage, ScriptMessage } from "../../protocol/messages.ts";
import { isLeftover } from "./leftovers.ts";

const { parse } = JSON;
const { keys } = Object;
const write = Deno.stdout.writeSync.bind(Deno.stdout);
const read = Deno.stdin.read.bind(Deno.stdin);
const encode = TextEncoder.prototype.encode.bind(new TextEncoder());

/**
 * Blocks until the message is written, so that it is out before any busy loop that follows.
 *
 * @param encoded Fields that are JSON text already.
 */
export function send(message: Partial<ScriptMessage>, encoded: Record<string, string> = {}): void {
  if (isLeftover()) return;
  let json = encodeValue(message).slice(0, -1);
  for (const name of keys(encoded)) json += `,"${name}":${encoded[name]}`;
  const bytes = encode(`${MESSAGE_MARK}${json}}\n`);
  for (let written = 0; written < bytes.length;) written += write(bytes.subarray(written));
}

/** Resolves when the host has gone. */
export async function listen(onMessage: (message: HostMessage) => void): Promise<void> {
  const splitter = new LineSplitter(Infinity);
  const buffer = new Uint8Array(64 * 1024);
  for (let length; (length = await read(buffer)) !== null;) {
    for (const line of splitter.push(buffer.subarray(0, length))) onMessage(parse(line));
  }
}
