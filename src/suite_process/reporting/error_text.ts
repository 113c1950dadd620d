/** Where an error happened, and how it reads. */
import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";
import { fileURLToPath } from "node:url";
import type { Location, TestError } from "../../protocol/suite_events.ts";

function splitStack(stack = ""): { head: string; frames: string[] } {
  const lines = stack.split("\n");
  const first = lines.findIndex((line) => line.startsWith("    at "));
  const frames = first < 0 ? [] : lines.splice(first);
  return { head: lines.join("\n"), frames };
}

/** The first frame that is in the user's own files. */
export function locationIn(stack: string | undefined): Location | undefined {
  for (const frame of splitStack(stack).frames) {
    const [, place, line, column] = /^ +at (?:async )?(?:[^/]*? \()?(.+):(\d+):(\d+)\)?$/.exec(frame) ?? [];
    const file = place?.startsWith("file:///") ? pathOf(place) : place;
    if (file && isAbsolute(file) && !/[\\/]node_modules[\\/]/.test(file)) {
      return { file, line: Number(line), column: Number(column) };
    }
  }
}

function pathOf(url: string): string | undefined {
  try {
    return fileURLToPath(url);
  } catch {
    return undefined;
  }
}

function snippetAt({ file, line, column }: Location): string | undefined {
  let lines: string[];
  try {
    lines = readFileSync(file, "utf8").split(/\r?\n/);
  } catch {
    return undefined;
  }
  if (line < 1 || line > lines.length) return undefined;
  const first = Math.max(1, line - 2);
  const shown = lines.slice(first - 1, line + 3);
  const width = String(first + shown.length - 1).length;
  return shown.flatMap((text, index) => {
    const row = `${String(first + index).padStart(width)} |${text && ` ${text}`}`;
    if (first + index !== line) return `  ${row}`;
    return [`> ${row}`, `  ${" ".repeat(width)} | ${text.slice(0, Math.max(0, column - 1)).replace(/[^\t]/g, " ")}^`];
  }).join("\n");
}

/** Adds the location and the snippet, where they are missing and can be found. */
export function located(error: TestError): TestError {
  const location = error.location ?? locationIn(error.stack);
  const snippet = error.snippet ?? (location && snippetAt(location));
  return { ...error, ...location && { location }, ...snippet && { snippet } };
}

/** The message, snippet, frames and causes. The text is as it was given, so not yet harmless. */
export function describeError(error: TestError): string {
  const { head, frames } = splitStack(error.stack);
  const { message = error.value ?? "", snippet, cause } = error;
  return [
    // A message that was changed after the error was made is not in its stack.
    head.includes(message) ? head : message,
    ...snippet ? ["", snippet] : [],
    ...frames,
    ...cause ? [`[cause]: ${describeError(cause)}`] : [],
  ].join("\n");
}
