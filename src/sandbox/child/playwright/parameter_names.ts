const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (fn: unknown) => string;
const TOKEN =
  /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`|=>|\.\.\.|[\p{ID_Continue}$]+|\S/gu;

const declared = new WeakMap<object, string[]>();

/** For a function of ours that needs more fixtures than it can well name. */
export function asking<Fn extends object>(names: string[], fn: Fn): Fn {
  declared.set(fn, names);
  return fn;
}

export function isDeclared(fn: object): boolean {
  return declared.has(fn);
}

/**
 * The fixtures that a function asks for, by destructuring its first parameter.
 *
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.deepEqual(parameterNames(({ page, tab: t, n = [1, 2] }, use) => use(page, t, n)), ["page", "tab", "n"]);
 * assert.deepEqual(parameterNames(() => {}), []);
 * assert.throws(() => parameterNames((fixtures) => fixtures), /destructur/);
 * ```
 */
export function parameterNames(fn: unknown): string[] {
  if (declared.has(fn as object)) return declared.get(fn as object)!;
  const refuse = () =>
    new TypeError(
      "Cannot tell which fixtures a function needs: its first parameter must name each by destructuring\n" +
        "Next: Write async ({ page }) => …",
    );
  const names: string[] = [];
  let [depth, isKeyNext] = [0, false];
  for (const [token] of sourceOf(fn).matchAll(TOKEN)) {
    if (/^\/[/*]/.test(token)) continue;
    if (depth === 0 && token === "=>") throw refuse();
    if (depth === 1 && token !== "{" && token !== ")") throw refuse();
    if ("([{".includes(token)) isKeyNext = ++depth === 2;
    else if (")]}".includes(token)) {
      if (--depth < 2) break;
    } else if (depth === 2) {
      if (isKeyNext && token === "...") throw refuse();
      if (isKeyNext) names.push(token.replace(/^["']|["']$/g, ""));
      isKeyNext = token === ",";
    }
  }
  return names;
}
