/** What one cell prints. Beyond four fifths of its limit, all of it goes to a file, and only its end is shown. */
import { join } from "node:path";
import type { Line } from "../wire.ts";

const HARD_LIMIT = 4_000_000;
const HEAD_SHARE = 0.8;
const ROOM_FOR_NOTES = 400;
const CONTROL_CHARACTERS = /[^\P{Cc}\n\t]/gu;

let fileCount = 0;

interface Options {
  folder: string;
  maxOutput: number;
  /** Whether control characters are printed escaped. */
  escapes: boolean;
  onLine(line: Line): void;
}

export class Output {
  readonly #headLimit: number;
  readonly #tailLimit: number;
  #head = "";
  #tail = "";
  #total = 0;
  #file: string | undefined;

  constructor(readonly options: Options) {
    const limit = options.maxOutput > 0 ? Math.min(options.maxOutput, HARD_LIMIT) : HARD_LIMIT;
    this.#headLimit = Math.floor(limit * HEAD_SHARE);
    this.#tailLimit = Math.max(0, limit - this.#headLimit - ROOM_FOR_NOTES);
  }

  print(level: string, given: string): void {
    const { escapes, folder, onLine } = this.options;
    const escape = (char: string) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
    const text = escapes ? given.replace(CONTROL_CHARACTERS, escape) : given;
    this.#total += text.length + 1;
    if (this.#total <= this.#headLimit) {
      this.#head += `${text}\n`;
      return onLine({ level, text });
    }
    let shown = "";
    if (!this.#file) {
      this.#file = join(folder, `output-${++fileCount}.txt`);
      Deno.writeTextFileSync(this.#file, this.#head);
      shown = text.slice(0, this.#headLimit - this.#head.length);
      this.#head += shown;
      if (shown) onLine({ level, text: `${shown}…` });
      onLine({ level: "info", text: `# output continues in ${this.#file}` });
    }
    Deno.writeTextFileSync(this.#file, `${text}\n`, { append: true });
    const tail = `${this.#tail}\n${text.slice(shown.length)}`;
    this.#tail = tail.slice(Math.max(0, tail.length - this.#tailLimit));
  }

  finish(): void {
    if (!this.#file) return;
    const { onLine } = this.options;
    // Whole lines, if there is one.
    const last = this.#tail.slice(this.#tail.indexOf("\n") + 1);
    if (last) onLine({ level: "log", text: `# … last lines:\n${last}` });
    const [shown, total] = [this.#head.length + last.length, this.#total].map((count) => count.toLocaleString("en"));
    onLine({
      level: "info",
      text: `# output truncated: ${shown} of ${total} characters shown; full output: ${this.#file}`,
    });
  }
}
