/** Writing for people, on a terminal or into a pipe. */
import { writeFully } from "../base/standard_streams.ts";

export interface Output {
  write(text: string): void;
  isTerminal: boolean;
}

export function outputTo(stream: typeof Deno.stdout): Output {
  return {
    isTerminal: stream.isTerminal() && Deno.env.get("TERM") !== "dumb",
    // A reader that has seen enough, such as `head`, is no reason to stop the run.
    write: (text) => void writeFully(stream === Deno.stderr ? "error" : "output", new TextEncoder().encode(text)),
  };
}

/**
 * Makes text from a page or a script harmless: control characters are shown, not obeyed.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(inert("a\x1b[2Jb"), "a\\x1b[2Jb");
 * ```
 */
export function inert(text: string): string {
  return text.replaceAll("\r\n", "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (char) => {
      const code = char.charCodeAt(0).toString(16).padStart(2, "0");
      return code.length > 2 ? `\\u${code}` : `\\x${code}`;
    })
    // CI runners take these for commands.
    .replace(/^(\s*):(?=:[\w-]+(::| .*::))|#(?=#(vso)?\[)/gm, "$&\\");
}

export function inertLine(text: string): string {
  return inert(text).replaceAll("\n", "\\n");
}

const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 };

export type Paint = (style: keyof typeof CODES, text: string) => string;

export function painterFor({ isTerminal }: Output): Paint {
  return isTerminal && !Deno.noColor ? (style, text) => `\x1b[${CODES[style]}m${text}\x1b[0m` : (_, text) => text;
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

export function describeDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

/** Tells a person something, on standard error. */
export function say(text: string): void {
  outputTo(Deno.stderr).write(`${inert(text)}\n`);
}
