/** Turns what scripts pass to `evaluate` into the source of one function. It is decided by parsing, never by trying. */
import { parse } from "@babel/parser";
import { messageOf, TabspecError } from "../base/errors.ts";

/** A function of the script, by its source text. */
export class ScriptFunction {
  /**
   * @param invoke Runs it in the script, rather than in a page, and says whether it gave something truthy.
   * @param own Its identity in the script, and a way to run it there for its value.
   */
  constructor(
    readonly source: string,
    readonly invoke: (...args: unknown[]) => Promise<unknown>,
    readonly own?: { id: number; call(...args: unknown[]): Promise<{ value?: unknown; thrown?: unknown }> },
  ) {}
}

const PLAIN_FUNCTION = /^(?:async\s*)?(?:function\b|\(|[\w$]+\s*=>)/;

function fromFunction(source: string): string {
  if (/\{\s*\[native code\]\s*\}$/.test(source)) {
    throw new TabspecError("a built-in or bound function cannot be sent to the page", {
      next: "Wrap the code in an arrow function",
    });
  }
  if (PLAIN_FUNCTION.test(source)) return source;
  // A method, written as `name() {}`.
  return source.replace(/^(async\s+)?/, "$1function ");
}

function fromString(text: string): string {
  const parseBody = (code: string) =>
    parse(code, {
      allowReturnOutsideFunction: true,
      allowAwaitOutsideFunction: true,
      createParenthesizedExpressions: false,
    })
      .program;

  const bare = text.replace(/[\s;]+$/, "");
  try {
    const [only, ...others] = parseBody(`(${bare}\n)`).body;
    const { expression } = only?.type === "ExpressionStatement" && !others.length ? only : { expression: undefined };
    // Text such as `a) + (b` would parse too.
    if (expression?.extra?.parenStart === 0) {
      const isFunction = expression.type === "ArrowFunctionExpression" || expression.type === "FunctionExpression";
      return isFunction ? `(${bare}\n)` : `async function () { return (${bare}\n); }`;
    }
  } catch { /* Then it is a body. */ }

  let program;
  try {
    program = parseBody(text);
  } catch (error) {
    throw new TabspecError(`the text is not JavaScript: ${messageOf(error)}`, {
      next: "Pass an expression, a function, or statements that end with return",
    });
  }
  // As in a console, a final expression is the value.
  const last = program.body.at(-1);
  const body = last?.type === "ExpressionStatement"
    ? `${text.slice(0, last.start!)};return ${text.slice(last.start!)}`
    : text;
  return `async function () {${body}\n}`;
}

/**
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(await eval(`(${toPageFunction("const a = await 2; a * 3")})`)(), 6);
 * ```
 */
export function toPageFunction(code: ScriptFunction | string): string {
  return typeof code === "string" ? fromString(code) : fromFunction(code.source);
}
