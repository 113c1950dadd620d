/** Finds the elements of a {@link Query}. */
import {
  getByAltTextSelector,
  getByLabelSelector,
  getByPlaceholderSelector,
  getByTestIdSelector,
  getByTextSelector,
  getByTitleSelector,
  Ivya,
  type ParsedSelector,
} from "ivya";
import { queryAria } from "./aria_engine.ts";
import { elementsByAriaRef } from "./aria_refs.ts";
import { isElement, isVisible } from "./dom.ts";
import { compileAttributes, compileRole, fillGaps, isBeyondEngine } from "./engine_gaps.ts";
import { exactFormOf, GET_BY_FORMS, parseGetBy } from "./get_by_syntax.ts";
import { elementByKey, elementByRef, nodeByKey } from "./nodes.ts";
import { Refusal } from "./outcome.ts";
import type { FilterOptions, QueryStep, SelectorPart, TextPattern } from "./protocol.ts";
import { compileSelector } from "./selector_syntax.ts";
import { queryText } from "./text_engine.ts";

const TEST_ID = "data-testid";
const BY_TEXT = {
  text: getByTextSelector,
  label: getByLabelSelector,
  placeholder: getByPlaceholderSelector,
  altText: getByAltTextSelector,
  title: getByTitleSelector,
};
const ATTRIBUTES: Record<string, string> = { placeholder: "placeholder", altText: "alt", title: "title" };

/** Tags, ids and classes, which mean to the browser what they do to the engine. Starting the engine takes milliseconds. */
const PLAIN_CSS = /^[#.]?[a-z][\w-]*(?:(?:[#.]|(?: > | )[#.]?)[a-z][\w-]*)*$/i;

/** By name, the sources of a script's own selector engines. */
const ownEngines: Record<string, string> = {};
let includingHidden = false;
let includingDetached = false;

function hasShadowRoots(): boolean {
  const all = document.querySelectorAll("*");
  for (let i = 0; i < all.length; i++) if (all[i]!.shadowRoot) return true;
  return false;
}

function queryXPath(root: Node, path: string): Element[] {
  const relative = path.startsWith("/") && root !== document ? `.${path}` : path;
  const found = document.evaluate(relative, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  const nodes = Array.from({ length: found.snapshotLength }, (_, i) => found.snapshotItem(i)!);
  return nodes.flatMap((node) => isElement(node) ? [node] : node.parentElement ? [node.parentElement] : []);
}

// Its helpers read these too, with or without an engine.
Object.assign(Ivya.options, {
  browser: /Chrome\//.test(navigator.userAgent) ? "chromium" : "webkit",
  testIdAttribute: TEST_ID,
});

/** A selector takes its first match, so "Save" must come before "Save as". */
function queryExactFirst(engine: Ivya, root: Node, step: QueryStep): Element[] {
  const find = (by: QueryStep) => engine.querySelectorAll(engine.parseSelector(compile([by])), root);
  const [all, exact] = [find(step), exactFormOf(step)];
  return exact && all.length > 1 ? [...new Set([...find(exact), ...all])] : all;
}

function makeEngine(): Ivya {
  const engine = Ivya.create(Ivya.options);
  engine._engines
    .set("own-text", { queryAll: (root, body: string) => queryText(root, JSON.parse(body), includingHidden) })
    .set("own-aria", { queryAll: (root, body: string) => queryAria(root, JSON.parse(body), includingHidden) })
    .set("own-xpath", { queryAll: (root, body: string) => queryXPath(root, JSON.parse(body)) })
    .set("own-ref", { queryAll: (_, body: string) => [elementByRef(Number(body))] })
    .set("own-handle", { queryAll: (_, body: string) => [(includingDetached ? nodeByKey : elementByKey)(body)] })
    // The engine's own takes "false" for true.
    .set("visible", {
      queryAll: (root, body: string) => isElement(root) && isVisible(root) === (body === "true") ? [root] : [],
    })
    .set("aria-ref", { queryAll: (_, body: string) => elementsByAriaRef(body) });
  for (const form of GET_BY_FORMS) {
    engine._engines.set(`own-by-${form}`, {
      queryAll: (root, body: string) => queryExactFirst(engine, root, parseGetBy(form, JSON.parse(body))),
    });
  }
  fillGaps(engine);
  return engine;
}

function addOwnEngines({ _engines: engines }: Ivya): void {
  for (const [name, source] of Object.entries(ownEngines)) {
    if (engines.has(name)) continue;
    // At the start of a script, an object would be taken for a block.
    const script = source.trimStart().startsWith("{") ? `(${source}\n)` : source;
    const own: { queryAll(root: Node, body: string): Iterable<Element> } = (0, eval)(script);
    engines.set(name, { queryAll: (root, body: string) => [...own.queryAll(root, body)] });
  }
}

function compileFilter({ hasText, hasNotText, has, hasNot, visible }: FilterOptions): string[] {
  const text = (pattern: TextPattern) => getByTextSelector(pattern, { exact: false }).replace("internal:text=", "");
  return [
    hasText !== undefined && `internal:has-text=${text(hasText)}`,
    hasNotText !== undefined && `internal:has-not-text=${text(hasNotText)}`,
    has && `internal:has=${JSON.stringify(compile(has))}`,
    hasNot && `internal:has-not=${JSON.stringify(compile(hasNot))}`,
    visible !== undefined && `visible=${visible}`,
  ].filter((part) => typeof part === "string");
}

function testIdNames(attribute = TEST_ID): string[] {
  return attribute.split(",").map((name) => name.trim());
}

function compileStep(step: QueryStep): string | string[] {
  switch (step.by) {
    case "selector":
      Object.assign(ownEngines, step.engines);
      return step.isPlain ? step.selector : compileSelector(step.selector);
    case "handle":
      return `own-handle=${step.key}`;
    case "role":
      return compileRole(step.role, { ...step.options, ...includingHidden && { includeHidden: true } });
    case "testId": {
      const names = testIdNames(step.attribute);
      return names.length > 1 || isBeyondEngine(step.text)
        ? compileAttributes(names, step.text, true)
        : getByTestIdSelector(names[0]!, step.text);
    }
    case "filter":
      return compileFilter(step.options);
    case "and":
    case "or":
    case "chain":
      return `internal:${step.by}=${JSON.stringify(compile(step.other))}`;
    case "nth":
      return `nth=${step.index}`;
    default:
      if (step.by in ATTRIBUTES && isBeyondEngine(step.text)) {
        return compileAttributes([ATTRIBUTES[step.by]!], step.text, false);
      }
      return BY_TEXT[step.by](step.text, { exact: step.exact ?? false });
  }
}

function compile(steps: QueryStep[]): string {
  return steps.flatMap(compileStep).join(" >> ");
}

let engine: Ivya | undefined;
const parsed = new Map<string, ParsedSelector>();

/**
 * @param includeHidden Lets the forms that skip hidden elements see them, to tell "hidden" from "no match".
 * @param includeDetached Lets a handle stand for a node that has left the page, or for one that is no element.
 * @throws {Refusal} If the selector is malformed, or starts from a stale handle or ref.
 */
export function queryAll(steps: QueryStep[], includeHidden = false, includeDetached = false): Element[] {
  const [first] = steps;
  if (first?.by === "handle" && steps.length === 1) {
    const node: Node = (includeDetached ? nodeByKey : elementByKey)(first.key);
    return [(includeDetached || isElement(node) ? node : node.parentElement ?? document.documentElement) as Element];
  }
  [includingHidden, includingDetached] = [includeHidden, includeDetached];
  try {
    const selector = compile(steps);
    if (PLAIN_CSS.test(selector) && !hasShadowRoots()) return [...document.querySelectorAll(selector)];
    engine ??= makeEngine();
    addOwnEngines(engine);
    if (!parsed.has(selector)) parsed.set(selector, engine.parseSelector(selector));
    return engine.querySelectorAll(parsed.get(selector)!, document);
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = (error as Error).message.split("\n")[0]!.replace(/^Failed to execute '\w+' on '\w+': /, "");
    throw new Refusal(
      `the selector is not valid (${cause})`,
      steps.some((step) => "isPlain" in step)
        ? 'Use CSS, "text=Sign in", "//h1", or a locator such as getByRole()'
        : 'Use CSS, or a form such as "text/Sign in", "aria/Email" or "xpath///h1"',
    );
  } finally {
    includingHidden = false;
  }
}

/** The selector that Playwright's code generator would write for `element`. */
export function bestSelector(element: Element, testIdAttribute?: string): SelectorPart[] {
  engine ??= makeEngine();
  const names = testIdNames(testIdAttribute);
  Ivya.options.testIdAttribute = names.find((name) => element.hasAttribute(name)) ?? names[0]!;
  try {
    const { parts } = engine.parseSelector(engine.generateSelectorSimple(element));
    return parts.map(({ name, source }) => ({ name, source }));
  } finally {
    Ivya.options.testIdAttribute = TEST_ID;
  }
}
