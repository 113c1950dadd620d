/** Text for a terminal. It needs neither Deno nor Node, so both can use it. */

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

export function painter(hasColours: boolean): Paint {
  return hasColours ? (style, text) => `\x1b[${CODES[style]}m${text}\x1b[0m` : (_, text) => text;
}

export function indent(text: string, spaces: number): string {
  return text.replace(/^(?=.)/gm, " ".repeat(spaces));
}

export function describeDuration(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
