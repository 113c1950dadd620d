/** Puts a script's calls in Playwright's words, where those mean the same. */
import type { CallExpression, Node } from "@babel/types";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import { isChord } from "../../../tab/keyboard.ts";
import { locatorFor } from "./locators.ts";
import { variablesIn } from "./names.ts";
import { isFunction, methodOf, stringOf, type Tree } from "./tree.ts";

/** Playwright's name, and how many arguments come before the options. */
type Equivalent = [name: string, arity: number];

function alike(names: string, arity: number): Record<string, Equivalent> {
  return Object.fromEntries(names.split(" ").map((name) => [name, [name, arity]]));
}

const ON_ELEMENT = new Map(Object.entries<Equivalent>({
  ...alike("click dblclick hover focus blur check uncheck clear scrollIntoViewIfNeeded boundingBox", 0),
  ...alike(
    "innerText textContent innerHTML inputValue isChecked isEnabled isDisabled isEditable isVisible isHidden",
    0,
  ),
  ...alike("count allTextContents allInnerTexts", 0),
  ...alike("fill press pressSequentially selectOption setInputFiles getAttribute", 1),
  type: ["pressSequentially", 1],
  select: ["selectOption", 1],
  uploadFile: ["setInputFiles", 1],
  scrollIntoView: ["scrollIntoViewIfNeeded", 0],
  value: ["inputValue", 0],
  attr: ["getAttribute", 1],
}));
const ON_PAGE = new Map(Object.entries<Equivalent>({
  ...alike("reload goBack goForward title url content", 0),
  ...alike("goto waitForTimeout waitForLoadState keyboard.press keyboard.type keyboard.down keyboard.up", 1),
  ...alike("mouse.down mouse.up", 0),
  ...alike("mouse.move mouse.click mouse.dblclick", 2),
  back: ["goBack", 0],
  forward: ["goForward", 0],
  press: ["keyboard.press", 1],
}));
const SHARED_OPTION =
  /^((timeout|force|position|modifiers|button|delay|clickCount|steps|state)\b|waitUntil: *["'](load|domcontentloaded|networkidle|commit)["'])/;
const TAKES_ALL = /^(count|all[A-Z]\w+)$/;
const PICKS = /^(getBy\w+|first|last|nth)$/;

interface Link {
  call: CallExpression;
  /** `click`, or `keyboard.press`. */
  method: string;
  name: Node;
}

export class PlaywrightCalls {
  /** @param unique The selectors that are known to match one element. */
  constructor(readonly tree: Tree, readonly unique: Set<string>) {}

  /** The call that is made on `node`. */
  linkOn(node: Node): Link | undefined {
    const member = this.tree.parentOf(node);
    if (member?.type !== "MemberExpression" || member.object !== node || member.computed) return undefined;
    const call = this.tree.parentOf(member)!;
    if (call.type === "CallExpression" && call.callee === member) {
      return { call, method: methodOf(call) ?? "", name: member.property };
    }
    const inner = this.linkOn(member);
    return inner && { ...inner, method: `${this.tree.textOf(member.property)}.${inner.method}`, name: member.property };
  }

  /** Writes `text` from the call's name up to its argument `from`, or up to its closing bracket. */
  #head({ call, name }: Link, text: string, from = 0): Edit {
    return { start: spanOf(name).start, end: call.arguments[from]?.start ?? spanOf(call).end - 1, text };
  }

  #fits(args: Node[], arity: number): boolean {
    if (args.length < arity || args.length > arity + 1 || args.some(({ type }) => type === "SpreadElement")) {
      return false;
    }
    const options = args[arity];
    return !options ||
      (options.type === "ObjectExpression" &&
        options.properties.every((each) => SHARED_OPTION.test(this.tree.textOf(each))));
  }

  #isUnused(call: Node): boolean {
    const [parent, above] = this.tree.ancestorsOf(call);
    return parent?.type === "AwaitExpression" && above?.type === "ExpressionStatement";
  }

  #isExpected(node: Node): boolean {
    const parent = this.tree.parentOf(node);
    return parent?.type === "CallExpression" && parent.arguments[0] === node &&
      /^expect(\.soft)?$/.test(this.tree.textOf(parent.callee));
  }

  #locator(node: Node | undefined): { code: string; isOne: boolean } | undefined {
    const selector = node && stringOf(node);
    if (!selector) return undefined;
    const isOne = this.unique.has(selector) || /^#[\w-]+$/.test(selector);
    const code = locatorFor(selector, isOne);
    return code ? { code, isOne } : undefined;
  }

  /** A script takes the first match, where Playwright would fail. */
  #onElement(link: Link, lead: string, isOne: boolean, from: number): Edit[] | undefined {
    const { call, method } = link;
    const args = call.arguments.slice(from);
    const start = `${lead}${isOne || TAKES_ALL.test(method) ? "" : "first()."}`;
    if (/^waitFor(Selector)?$/.test(method) && this.#isUnused(call) && this.#fits(args, 0)) {
      // By a selector, a script waits only until the element exists.
      const hasState = args.some((options) => /\bstate\b/.test(this.tree.textOf(options)));
      if (from && !args.length) return [this.#head(link, `${start}waitFor({ state: "attached" }`, from)];
      return (from ? hasState : method === "waitFor") ? [this.#head(link, `${start}waitFor(`, from)] : undefined;
    }
    const awaiting = this.tree.parentOf(call);
    if (method === "text" && awaiting?.type === "AwaitExpression" && !args.length) {
      const { start: before, end } = spanOf(awaiting);
      const brackets = [{ start: before, end: before, text: "(" }, { start: end, end, text: ").trim()" }];
      return [this.#head(link, `${start}innerText(`, from), ...brackets];
    }
    const [name, arity = 0] = ON_ELEMENT.get(method) ?? [];
    const isNumber = arity > 0 && args[0]?.type === "NumericLiteral";
    return name && !isNumber && this.#fits(args, arity) ? [this.#head(link, `${start}${name}(`, from)] : undefined;
  }

  /** For a call that makes a locator, and for all that is done with that. */
  #refining(link: Link, isOne: boolean): Edit[] | undefined {
    const { call, method } = link;
    // A locator among the arguments would be of the other dialect.
    if (call.arguments.some((arg) => /\bhas(Not)?\b/.test(this.tree.textOf(arg)) && arg.type === "ObjectExpression")) {
      return undefined;
    }
    if (PICKS.test(method) || method === "filter") return this.#onLocator(call, isOne || method !== "filter");
    const inner = /^(locator|frameLocator)$/.test(method) && call.arguments.length === 1 &&
      this.#locator(call.arguments[0]);
    const rest = inner && this.#onLocator(call, inner.isOne);
    if (!inner || !rest) return undefined;
    const text = method === "locator" ? inner.code : `${inner.code}${inner.isOne ? "" : ".first()"}.contentFrame()`;
    return [{ start: spanOf(link.name).start, end: spanOf(call).end, text }, ...rest];
  }

  #onLocator(node: Node, isOne: boolean): Edit[] | undefined {
    if (this.#isExpected(node)) return [];
    const link = this.linkOn(node);
    if (link) return this.#refining(link, isOne) ?? this.#onElement(link, "", isOne, 0);
    const parent = this.tree.parentOf(node);
    if (parent?.type !== "VariableDeclarator" || parent.id.type !== "Identifier") return undefined;
    const { name } = parent.id;
    const uses = variablesIn(this.tree).filter((each) => each.name === name && each.start! > parent.end!);
    const edits = uses.map((use) => this.#onLocator(use, isOne));
    return edits.includes(undefined) ? undefined : edits.flatMap((each) => each ?? []);
  }

  #bySelector(link: Link): Edit[] | undefined {
    const { call, method } = link;
    const [first, second] = call.arguments;
    const target = this.#locator(first);
    // A script's `press` takes its key and its selector in either order.
    if (!target || (method === "press" && isChord(stringOf(first!)!))) return undefined;
    if (!/^drag(AndDrop)?$/.test(method)) return this.#onElement(link, `${target.code}.`, target.isOne, 1);
    const ends = [target, call.arguments.length === 2 && this.#locator(second)]
      .map((end) => end && `${end.code}${end.isOne ? "" : ".first()"}`);
    return ends[1] ? [this.#head(link, `${ends[0]}.dragTo(page.${ends[1]}`, 2)] : undefined;
  }

  #onPage(link: Link): Edit[] | undefined {
    const { call, method } = link;
    const [first, ...others] = call.arguments;
    const [name, arity = 0] = ON_PAGE.get(method) ?? [];
    if (name && this.#fits(call.arguments, arity)) return [this.#head(link, `${name}(`)];
    if (!first) return undefined;
    // A variable may hold a handle, which is of the other dialect.
    const isData = (node: Node) => /Literal$/.test(node.type) || /^(secret\(|params\.)/.test(this.tree.textOf(node));
    if (method === "evaluate") return isFunction(first) && others.length <= 1 && others.every(isData) ? [] : undefined;
    if (others.length || !this.#isUnused(call)) return undefined;
    if (method === "waitForFunction") return isFunction(first) ? [] : undefined;
    const [text, code] = [stringOf(first), this.tree.textOf(first)];
    if (text === undefined && first.type !== "RegExpLiteral") return undefined;
    if (method === "waitForText") {
      return [this.#head(link, `getByText(${code}).filter({ visible: true }).first().waitFor(`, 1)];
    }
    if (!/^waitForUrl$/i.test(method) || text?.includes("*")) return undefined;
    return [this.#head(link, `waitForURL(${text === undefined ? code : `(url) => url.href.includes(${code})`}`, 1)];
  }

  /** What makes this use of a script's `tab` or `page` one of Playwright's `page`. Undefined if nothing does. */
  editsFor(root: Node): Edit[] | undefined {
    if (this.#isExpected(root)) return [];
    const link = this.linkOn(root);
    return link && (this.#refining(link, false) ?? this.#onPage(link) ?? this.#bySelector(link));
  }
}
