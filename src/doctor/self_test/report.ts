/** The self-test's text, which is meant to be pasted where anyone can read it. */
import { inertLine } from "../../base/terminal_text.ts";
import { clip } from "../../base/text.ts";
import type { Outcome } from "./check.ts";

const SECRET_VARIABLES = ["CMUX_SOCKET_PASSWORD", "CMUX_SOCKET_CAPABILITY", "CMUX_RELAY_TOKEN"];
const VERDICT_WIDTH = 9;
const MAX_VALUE_CHARS = 300;

/**
 * cmux's messages may name anything, so every URL, path and id goes.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const message = 'at https://bank.example/?t=1 in "/Users/Ada L/cmux.sock" (Chrome/1) with hunter2';
 * assert.equal(scrub(message, ["hunter2"], "/Users/Ada L"), 'at <url> in "<path>" (Chrome/1) with <secret>');
 * ```
 */
export function scrub(text: string, secrets: string[], home: string | undefined): string {
  const told = secrets.reduce((rest, secret) => rest.replaceAll(secret, "<secret>"), text);
  return (home && home.length > 1 ? told.replaceAll(home, "/home") : told)
    .replace(/\b[a-z][\w+.-]*:\/\/[^\s"']*/gi, "<url>")
    .replace(/(?<![\w<])~?\/[^\s"']+/g, "<path>")
    .replace(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/gi, "<id>");
}

export class Report {
  readonly counts: Record<Outcome["verdict"], number> = { passed: 0, failed: 0, lacking: 0 };
  readonly #secrets = SECRET_VARIABLES.flatMap((name) => Deno.env.get(name)?.trim() || []);

  constructor(readonly write: (text: string) => void) {}

  line(text: string): void {
    this.write(`${this.#safe(text)}\n`);
  }

  heading(title: string): void {
    this.write(`\n${title}\n`);
  }

  add({ verdict, name, remark, expected, got }: Outcome): void {
    this.counts[verdict]++;
    this.line(`${verdict.padEnd(VERDICT_WIDTH)}${name}${remark ? ` (${remark})` : ""}`);
    for (const [label, value] of Object.entries({ expected, got })) {
      if (value) this.write(`${" ".repeat(VERDICT_WIDTH)}${label} ${clip(this.#safe(value), MAX_VALUE_CHARS)}\n`);
    }
  }

  #safe(text: string): string {
    return inertLine(scrub(text, this.#secrets, Deno.env.get("HOME")));
  }
}
