/**
 * What a command and the background process say to each other: one call for each connection, as lines of JSON.
 * `Call` and `declined` are how one version of tabspec takes over from another, so their fields must stay.
 */
import { MiB } from "../../base/limits.ts";
import { LineSplitter } from "../../base/lines.ts";

const MAX_MESSAGE_BYTES = 128 * MiB;

export interface Call {
  build: string;
  /** The whole command has found nothing wrong with `args`, and will start a process if this one declines. */
  isChecked: boolean;
  root: string;
  cwd: string;
  args: string[];
  env: Record<string, string>;
}

export interface Input {
  text: string;
}

export interface Outcome {
  output?: string;
  error?: string;
  code: number;
}

export type Answer =
  /** Nothing was done. */
  | { type: "declined" }
  /** Until this, a call may be made again. */
  | { type: "accepted" }
  | { type: "wantsInput" }
  | { type: "ended" } & Outcome;

/** Tells this installation's code from any other's. Undefined once it has been removed. */
export function readBuildId(): string | undefined {
  try {
    // Not by assetPath(), whose imports would slow every call.
    return Deno.readTextFileSync(new URL("build_id.js", import.meta.url));
  } catch {
    return undefined;
  }
}

export class Wire<Sent, Received> implements Disposable {
  readonly #splitter = new LineSplitter(MAX_MESSAGE_BYTES);
  readonly #buffer = new Uint8Array(65_536);
  #lines: string[] = [];

  constructor(readonly connection: Deno.Conn) {}

  /** That the other side has gone is heard by `receive`. */
  async send(message: Sent): Promise<void> {
    try {
      let rest = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
      while (rest.length) rest = rest.subarray(await this.connection.write(rest));
    } catch { /* See above. */ }
  }

  /** @returns Undefined once the other side has gone, or has said something that is no message. */
  async receive(): Promise<Received | undefined> {
    try {
      while (!this.#lines.length) {
        const count = await this.connection.read(this.#buffer);
        if (count === null) return undefined;
        this.#lines = this.#splitter.push(this.#buffer.subarray(0, count));
      }
      return JSON.parse(this.#lines.shift()!);
    } catch {
      return undefined;
    }
  }

  [Symbol.dispose](): void {
    this.connection[Symbol.dispose]();
  }
}
