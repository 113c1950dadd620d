/** What the sandbox's code uses of Deno, made of Node's parts. The build puts these in place of the globals. */
import fs from "node:fs";
import { Socket } from "node:net";
import { inspect } from "node:util";
import { SUITE_INPUT, SUITE_OUTPUT } from "../../protocol/suite.ts";

// Test code may replace these, and the watch over its reads does.
const { writeSync, mkdirSync } = fs;
const pause = new Int32Array(new SharedArrayBuffer(4));

function write(bytes: Uint8Array): number {
  try {
    return writeSync(SUITE_OUTPUT, bytes);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EAGAIN") throw error;
    Atomics.wait(pause, 0, 0, 1);
    return 0;
  }
}

let chunks: AsyncIterator<Uint8Array> | undefined;
let unread: Uint8Array = new Uint8Array();

async function read(buffer: Uint8Array): Promise<number | null> {
  chunks ??= new Socket({ fd: SUITE_INPUT, writable: false })[Symbol.asyncIterator]();
  if (!unread.length) unread = (await chunks!.next()).value ?? unread;
  const part = unread.subarray(0, buffer.length);
  buffer.set(part);
  unread = unread.subarray(part.length);
  return part.length || null;
}

export const Deno = { inspect, mkdirSync, stdout: { writeSync: write }, stdin: { read } };

/** Nothing is an instance of it where Node has none. */
export const URLPattern = globalThis.URLPattern ?? class {};
