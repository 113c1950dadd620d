import { EnvironmentError, messageOf } from "../../../base/errors.ts";
import { LineSplitter, LineTooLongError } from "../../../base/lines.ts";
import type { Progress } from "../../../base/progress.ts";
import { ADVICE, LostReplyError, NoCmuxError, NotSentError } from "./errors.ts";

const READ_BYTES = 64 * 1024;
const encoder = new TextEncoder();

/** The port, if `address` names a relay rather than a file. Relays are only ever on the loopback interface. */
export function relayPort(address: string): number | undefined {
  const port = Number(/^(?:127\.0\.0\.1|localhost):(\d+)$/.exec(address)?.[1]);
  return port > 0 && port < 65536 ? port : undefined;
}

export async function dial(progress: Progress, address: string, maxLineBytes: number): Promise<Connection> {
  const port = relayPort(address);
  const connecting: Promise<Deno.Conn> = port === undefined
    ? Deno.connect({ transport: "unix", path: address })
    : Deno.connect({ hostname: "127.0.0.1", port });
  try {
    return new Connection(await progress.race(connecting), maxLineBytes);
  } catch (cause) {
    connecting.then((late) => late.close(), () => {});
    progress.signal.throwIfAborted();
    const failed = `Cannot connect to cmux at ${address}`;
    if (cause instanceof Deno.errors.NotFound || cause instanceof Deno.errors.ConnectionRefused) {
      throw new NoCmuxError(`${failed}: nothing listens there`, { next: ADVICE.start, cause });
    }
    const next = cause instanceof Deno.errors.PermissionDenied ? "Run tabspec as the user who runs cmux" : ADVICE.start;
    throw new EnvironmentError(`${failed}: ${messageOf(cause)}`, { next, cause });
  }
}

/** One socket, for one exchange at a time. It reads all the while, so that a close is noticed before a reuse. */
export class Connection implements Disposable {
  readonly #socket: Deno.Conn;
  readonly #lines: string[] = [];
  #wake: (() => void) | undefined;
  #isOpen = true;
  #isWriting = false;
  #readError: unknown;

  constructor(socket: Deno.Conn, maxLineBytes: number) {
    this.#socket = socket;
    this.#read(new LineSplitter(maxLineBytes));
  }

  /** Open, with nothing left over from an earlier exchange. */
  get isClean(): boolean {
    return this.#isOpen && !this.#isWriting && this.#lines.length === 0;
  }

  /** The next line, or undefined once the connection has ended. */
  async nextLine(progress: Progress): Promise<string | undefined> {
    if (this.#isOpen && this.#lines.length === 0) await progress.race(new Promise<void>((wake) => this.#wake = wake));
    return this.#lines.shift();
  }

  /**
   * Sends a line and gives the one that answers it. After any rejection the connection must be closed.
   *
   * @throws {NotSentError | LostReplyError}
   */
  async exchange(progress: Progress, what: string, line: string): Promise<string> {
    progress.signal.throwIfAborted();
    // A refusal may come before the request is all written, so the reply does not wait for the write.
    const writing = this.#write(encoder.encode(`${line}\n`));
    const reply = await this.nextLine(progress);
    if (reply !== undefined) return reply;
    if (!await progress.race(writing)) {
      throw new NotSentError(`Cannot send ${what} to cmux: it closed the connection`, { next: ADVICE.restart });
    }
    const cause = this.#readError;
    const state = cause instanceof LineTooLongError ? cause.message : "the connection closed";
    throw new LostReplyError(`Cannot read cmux's reply to ${what}: ${state}`, { cause });
  }

  /** Whether cmux may have got the request. One that lacks only its line feed counts. */
  async #write(bytes: Uint8Array): Promise<boolean> {
    let written = 0;
    this.#isWriting = true;
    try {
      while (written < bytes.length) written += await this.#socket.write(bytes.subarray(written));
      this.#isWriting = false;
      return true;
    } catch (error) {
      // A write that we cut short ourselves may have gone through.
      return written >= bytes.length - 1 || error instanceof Deno.errors.Interrupted;
    }
  }

  async #read(splitter: LineSplitter): Promise<void> {
    const buffer = new Uint8Array(READ_BYTES);
    try {
      for (let count; (count = await this.#socket.read(buffer)) !== null;) {
        for (const line of splitter.push(buffer.subarray(0, count))) this.#lines.push(line);
        if (this.#lines.length > 0) this.#wake?.();
        // cmux never speaks unasked, so this is some other program, which could fill our memory.
        if (this.#lines.length > 2) break;
      }
    } catch (error) {
      this.#readError = error;
    }
    this[Symbol.dispose]();
  }

  [Symbol.dispose](): void {
    if (!this.#isOpen) return;
    this.#isOpen = false;
    this.#socket.close();
    this.#wake?.();
  }
}
