import { parse, type ParserPlugin } from "@babel/parser";
import type { Node, Program } from "@babel/types";
import { messageOf } from "../base/errors.ts";
import { errorAt } from "./bundle_error.ts";
import type { Span } from "./rewrite.ts";
import type { Source } from "./types.ts";

export type Language = "js" | "jsx" | "ts" | "tsx";

export interface Script {
  source: Source;
  /** The part of the text that is code: without a Markdown fence or a shebang. */
  code: Span;
  language: Language;
  /** Its offsets, lines and columns are those of the whole text. */
  program: Program;
}

export function languageOf(name: string): Language | undefined {
  return /\.[cm]?([jt]sx?)$/.exec(name)?.[1] as Language | undefined;
}

/**
 * Parses a spec, in which `await` and `return` may stand at the top level.
 *
 * @throws {BundleError} At the syntax error.
 */
export function parseScript(source: Source): Script {
  const code = findCode(source);
  const text = source.text.slice(0, code.start).replace(/./g, " ") + source.text.slice(code.start, code.end);
  const language = languageOf(source.name) ?? "ts";
  try {
    return { source, code, language, program: parseProgram(text, language, "module") };
  } catch (error) {
    // Models write type annotations whatever the file is called.
    const program = language === "js" ? tryParse(text, "ts", "module") : undefined;
    if (program) return { source, code, language: "ts", program };
    const offset = error instanceof SyntaxError && "pos" in error && typeof error.pos === "number" ? error.pos : 0;
    const end = text.trimEnd().length;
    throw errorAt(source, Math.min(offset, end), {
      message: `Cannot parse ${source.name}: ${reasonOf(error)}`,
      next: offset >= end
        ? "The script ends too early: close every bracket that it opens"
        : "Correct the syntax at this place or just before it",
    });
  }
}

function reasonOf(error: unknown): string {
  if (error instanceof RangeError) return "it is nested too deeply";
  const message = messageOf(error);
  // The parser's advice to enable a plugin is of no use to the author of a spec.
  if (message.includes('"optionalChainingAssign"')) return "`?.` cannot stand on the left of an assignment";
  return /parser plugin/.test(message) ? "Unexpected token" : message.replace(/\.? \(\d+:\d+\)$/, "");
}

/** The tree of `text`, unless it has a syntax error. */
export function tryParse(text: string, language: Language, type: "module" | "unambiguous"): Program | undefined {
  try {
    return parseProgram(text, language, type);
  } catch {
    return undefined;
  }
}

function parseProgram(text: string, language: Language, sourceType: "module" | "unambiguous"): Program {
  const plugins: ParserPlugin[] = ["decorators", "decoratorAutoAccessors", "explicitResourceManagement"];
  if (language.startsWith("ts")) plugins.push("typescript");
  if (language.endsWith("x")) plugins.push("jsx");
  return parse(text, {
    sourceType,
    plugins,
    allowReturnOutsideFunction: true,
    createImportExpressions: true,
    attachComment: false,
  }).program;
}

function findCode(source: Source): Span {
  const { text } = source;
  let [start, end] = [0, text.length];
  const opening = /^\s*(`{3,}|~{3,})[^`\r\n]*(?:\r\n|[\r\n]|$)/.exec(text);
  if (opening) {
    const fence = opening[1] ?? "";
    const trimmed = text.trimEnd();
    start = opening[0].length;
    // Without its closing fence the script may have been cut short, and half a script must not pass.
    if (trimmed.length < start + fence.length || !trimmed.endsWith(fence)) {
      throw errorAt(source, text.indexOf(fence), {
        message: `Cannot parse ${source.name}: it opens with a Markdown fence but does not end with one`,
        next: "Remove the fence, and any text around the script",
      });
    }
    for (end = trimmed.length; end > start && text[end - 1] === fence[0];) end--;
  }
  return { start: start + (/^#!.*/.exec(text.slice(start, end))?.[0].length ?? 0), end };
}

export function spanOf(node: Node): Span {
  return { start: node.start ?? 0, end: node.end ?? 0 };
}

/** Visits `root` and every node below it, parents first, unless `visit` gives false for a parent. */
export function walk(root: Node, visit: (node: Node) => boolean | void): void {
  const pending: Node[] = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (visit(node) === false) continue;
    for (const part of Object.values(node).reverse()) {
      if (isNode(part)) pending.push(part);
      else if (Array.isArray(part)) {
        for (let i = part.length - 1; i >= 0; i--) if (isNode(part[i])) pending.push(part[i]);
      }
    }
  }
}

function isNode(value: unknown): value is Node {
  return typeof value === "object" && value !== null && "type" in value && "start" in value;
}
