/** Puts a failure in terms of the user's own files. */
import { explain, type SourcePosition, type TabspecError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import type { Workspace } from "../base/workspace.ts";
import type { SpecErrorRecord } from "../evidence/record.ts";
import type { Bundle } from "../bundle/mod.ts";
import type { ScriptFailure, Stack } from "../protocol/messages.ts";
import { explainRefusal } from "../sandbox/permissions.ts";
import type { HeldRequest } from "../tab/interception.ts";

const CONTEXT_LINES = 2;
const LINE_CHARS = 160;
const MESSAGE_CHARS = 64 * 1024;
const ADVICE: [RegExp, string][] = [
  [
    /\.(accept|dismiss) is not a function$/,
    'A dialog that was waited for has been answered. Call tab.setDialogPolicy("accept") before the action',
  ],
  [/^(tab|page)\.[\w$]+\(\.\.\.\)\.\w+ is not a function$/, "That call gives a promise. Await it first: (await …).…"],
  [
    /^(tab|page)\.\w+ is not a function$/,
    "A default export is given the whole scope: write async ({ tab, page }) => …",
  ],
  [/^(module|exports|require) is not defined$/, "Use import and export default"],
  [/^(test|it|describe) is not defined$/, "The file itself is the spec. Write the steps at the top level"],
  [
    /^Invalid URL: '[./]/,
    "The script runs outside the page. Use await tab.evaluate(() => fetch(…)), or read() for a file",
  ],
];
const PAGE_GLOBALS = /^(document|window|location|localStorage|sessionStorage) is not defined$/;

/**
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(codeFrame("a();\nb();", 2, 1), "  1 | a();\n> 2 | b();\n    | ^");
 * ```
 */
export function codeFrame(source: string, line: number, column: number): string {
  const lines = source.trimEnd().split(/\r\n?|\n/);
  const [first, last] = [Math.max(1, line - CONTEXT_LINES), Math.min(lines.length, line + CONTEXT_LINES)];
  const width = String(last).length;
  const skipped = column > LINE_CHARS ? column - LINE_CHARS / 2 : 0;
  return lines.slice(first - 1, last).flatMap((whole, i) => {
    const text = clip(whole.slice(skipped), LINE_CHARS);
    const isCulprit = first + i === line;
    const row = `${isCulprit ? ">" : " "} ${String(first + i).padStart(width)} | ${text}`.trimEnd();
    const indent = text.slice(0, column - 1 - skipped).replace(/[^\t]/g, " ");
    return isCulprit ? [row, `  ${" ".repeat(width)} | ${indent}^`] : [row];
  }).join("\n");
}

/** The places of `at` in the user's own files, innermost first. */
export function userPositions(bundle: Bundle, at: Stack): SourcePosition[] {
  const positions = at.flatMap(([line, column, file]) => bundle.locate(line, column, file) ?? []);
  return positions.filter(({ file }) => !/^(npm|jsr|https?):|(^|\/)node_modules\//.test(file));
}

export function errorRecord(
  { name, message }: { name: string; message: string },
  [position, ...callers]: SourcePosition[],
  source: string | undefined,
): SpecErrorRecord {
  return {
    name: name === "TabspecError" ? "Error" : name,
    message: clip(message, MESSAGE_CHARS),
    ...position,
    codeFrame: position && source !== undefined ? codeFrame(source, position.line, position.column) : undefined,
    callers: callers.length ? callers.map(({ file, line, column }) => `${file}:${line}:${column}`) : undefined,
  };
}

export function toFailure(error: TabspecError, at: Stack): ScriptFailure {
  return { name: error.name, message: explain(error), at };
}

/** To whatever waited for it, a request that a route handler still holds looks like a slow server. */
export function withUndecided(error: SpecErrorRecord, [first, ...others]: HeldRequest[]): SpecErrorRecord {
  if (!first || !/timed out/i.test(error.message)) return error;
  const requests = `${first.method} ${clip(first.url, 200)}${others.length ? ` and ${others.length} more` : ""}`;
  const remark = `A route handler was still holding ${requests}. ` +
    "For every request that it gets, it must call fulfill, abort, continue or fallback";
  return { ...error, message: `${error.message}\n${remark}` };
}

function withAdvice({ name, message }: ScriptFailure, workspace: Workspace): { name: string; message: string } {
  const refusal = explainRefusal(message, (path) => workspace.nameOf(workspace.absolute(path)));
  if (refusal) return { name: "PermissionError", message: explain(refusal) };
  const pageGlobal = name === "ReferenceError" && PAGE_GLOBALS.exec(message)?.[1];
  const next = pageGlobal
    ? `The script runs outside the page. Use await tab.evaluate(() => ${pageGlobal}.…)`
    : ADVICE.find(([mistake]) => mistake.test(message))?.[1];
  return { name, message: explain({ message: message || name, next }) };
}

export function scriptErrorRecord(failure: ScriptFailure, bundle: Bundle, workspace: Workspace): SpecErrorRecord {
  const positions = userPositions(bundle, failure.at);
  return errorRecord(withAdvice(failure, workspace), positions, positions[0] && bundle.sourceOf(positions[0].file));
}
