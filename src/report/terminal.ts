/** Writing for people, on a terminal or into a pipe. */
import { writeFully } from "../base/standard_streams.ts";
import { inert, type Paint, painter } from "../base/terminal_text.ts";

export { describeDuration, indent, inert, inertLine, type Paint } from "../base/terminal_text.ts";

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

export function painterFor({ isTerminal }: Output): Paint {
  return painter(isTerminal && !Deno.noColor);
}

/** Tells a person something, on standard error. */
export function say(text: string): void {
  outputTo(Deno.stderr).write(`${inert(text)}\n`);
}
