/**
 * Writes to standard output and error, whatever the caller has made of them.
 *
 * A stream may be non-blocking, as one that a Node program shares with us is. When that is full, Deno's own writes
 * throw without telling how much went out, so neither stopping nor trying again is right. The system's call does tell.
 */
import { EnvironmentError } from "./errors.ts";

const POLLOUT = 4;

function openLibc() {
  const isMac = Deno.build.os === "darwin";
  const { symbols } = Deno.dlopen(isMac ? "libSystem.dylib" : "libc.so.6", {
    write: { parameters: ["i32", "buffer", "usize"], result: "isize" },
    poll: { parameters: ["buffer", "usize", "i32"], result: "i32" },
    errno: { name: isMac ? "__error" : "__errno_location", parameters: [], result: "pointer" },
  });
  return { ...symbols, errno: new Deno.UnsafePointerView(symbols.errno()!) };
}

let libc: ReturnType<typeof openLibc> | undefined;

/**
 * Returns once all of `bytes` are out, however slow the reader, so an exit may follow at once.
 *
 * @returns False if the reader has gone.
 * @throws {EnvironmentError}
 */
export function writeFully(stream: "output" | "error", bytes: Uint8Array<ArrayBuffer>): boolean {
  const { write, poll, errno } = libc ??= openLibc();
  const fd = stream === "output" ? 1 : 2;
  for (let rest = bytes; rest.length;) {
    const written = Number(write(fd, rest, BigInt(rest.length)));
    const code = errno.getInt32();
    if (written >= 0) {
      rest = rest.subarray(written);
      continue;
    }
    // Loaded only now, since a warm `tabspec exec` would notice the time.
    // deno-lint-ignore no-process-global
    const name = process.getBuiltinModule("node:util").getSystemErrorName(-code);
    if (name === "EAGAIN") poll(new Int32Array([fd, POLLOUT]), 1n, -1);
    else if (name === "EPIPE" || name === "ECONNRESET") return false;
    else if (name !== "EINTR") {
      throw new EnvironmentError(`Cannot write to standard ${stream}: ${name}`, {
        next: "Check where it is redirected to, and that there is room",
      });
    }
  }
  return true;
}
