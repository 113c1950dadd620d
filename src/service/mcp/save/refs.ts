/** Puts selectors where a script has refs, which mean nothing on another visit to the page. */
import type { CallExpression, Node } from "@babel/types";
import type { RefUse } from "../../../calls/core/ref_use.ts";
import { leadingRef, splitSelector } from "../../../page/selector_syntax.ts";
import { namesOf } from "../../../bundle/bound_names.ts";
import { spanOf } from "../../../bundle/parse.ts";
import type { Edit } from "../../../bundle/rewrite.ts";
import { variablesIn } from "./names.ts";
import { isFunction, literalOf, methodOf, stringOf, type Tree } from "./tree.ts";

/** Calls whose arguments after the selector are text, however like a ref it looks. */
const TAKES_TEXT = /^(fill|type|select|selectOption|uploadFile|attr|setItem|equal|to[A-Z]\w*)$/;
const GIVES_HANDLE = /^(id|ref)$/;

/** A selector for each frame on the way, and one for the element. */
type Route = string[];

/** The one route that served all of `uses`, if there is one. */
function commonRoute(uses: RefUse[]): Route | undefined {
  const [first] = uses;
  if (!first || uses.some(({ written }) => written !== first.written)) return undefined;
  const known = uses.flatMap(({ route }) => route ? [route] : []);
  const isAgreed = new Set(known.map((route) => JSON.stringify(route.map(({ best }) => best)))).size === 1;
  const route = known[0]?.map(({ best, byPlace }) => isAgreed ? best : byPlace);
  return route?.with(-1, [route.at(-1), ...splitSelector(first.written).slice(1)].join(" >> "));
}

function writtenIn(node: Node): string | undefined {
  const text = node.type === "NumericLiteral" ? `${node.value}` : stringOf(node);
  return text !== undefined && /^\d+$/.test(text) ? `e${text}` : text;
}

class RefRewriter {
  readonly edits = new Map<Node, Edit>();

  /** @param handled Gets the uses that no longer need their ref. */
  constructor(readonly tree: Tree, readonly handled: Set<RefUse>) {}

  #put(node: Node, text: string): void {
    if (!this.edits.has(node)) this.edits.set(node, { ...spanOf(node), text });
  }

  #callTaking(node: Node): CallExpression | undefined {
    const parent = this.tree.parentOf(node);
    return parent?.type === "CallExpression" && parent.arguments[0] === node ? parent : undefined;
  }

  /** `tab.id(…)` and `tab.ref(…)` take no selector, so they give way to a call that does. */
  renameHandleCall(call: CallExpression | undefined): void {
    if (call?.callee.type !== "MemberExpression" || !GIVES_HANDLE.test(methodOf(call) ?? "")) return;
    this.#put(call.callee.property, this.tree.parentOf(call)?.type === "AwaitExpression" ? "waitFor" : "locator");
  }

  replace(node: Node, route: Route, uses: RefUse[]): void {
    const quoted = route.map(literalOf);
    const frames = quoted.slice(0, -1).map((frame) => `frameLocator(${frame}).`).join("");
    const call = this.#callTaking(node);
    const callee = call?.callee.type === "MemberExpression" ? call.callee : undefined;
    const givesLocator = /^(id|ref|locator)$/.test(methodOf(call) ?? "");
    if (frames && callee && givesLocator) {
      this.#put(callee.property, `${frames}locator`);
      this.#put(node, quoted.at(-1)!);
    } else {
      const root = callee?.object.type === "Identifier" ? callee.object.name : "tab";
      this.renameHandleCall(call);
      this.#put(node, frames ? `${root}.${frames}locator(${quoted.at(-1)})` : quoted[0]!);
    }
    for (const use of uses) this.handled.add(use);
  }

  /** The expression that gave `use` its ref, if that is in the call itself. */
  nodeOf({ position, member, argument }: RefUse): Node | undefined {
    let call = this.tree.callAt(position);
    if (methodOf(call) !== member) return undefined;
    if (!argument) {
      // It is at the start of a locator's chain.
      while (call?.callee.type === "MemberExpression" && call.callee.object.type === "CallExpression") {
        call = call.callee.object;
      }
      return methodOf(call) === "locator" ? call?.arguments[0] : undefined;
    }
    if (call?.arguments.some(({ type }) => type === "SpreadElement")) return undefined;
    const node = call?.arguments[argument.index];
    if (!argument.key) return node;
    const property = (node?.type === "ObjectExpression" ? node.properties : []).find((each) =>
      each.type === "ObjectProperty" && each.key.type === "Identifier" && each.key.name === argument.key
    );
    return property?.type === "ObjectProperty" && !property.shorthand ? property.value : undefined;
  }

  /** @param mayServeOthers A later script may have called a function of this one with other refs. */
  rewriteAt(node: Node, uses: RefUse[], mayServeOthers: boolean): void {
    const isComputed = writtenIn(node) === undefined;
    if (isComputed && mayServeOthers && this.tree.ancestorsOf(node).some(isFunction)) return;
    const route = commonRoute(uses);
    if (route) return this.replace(node, route, uses);

    // As in `for (const id of [5, 6]) await tab.id(id).click()`.
    const items = this.#loopItemsOf(node).map((item) => {
      const own = uses.filter(({ written }) => item && written === writtenIn(item));
      return { item, own, route: commonRoute(own) };
    });
    if (!items.length || items.some(({ route }) => route?.length !== 1)) return;
    for (const { item, own, route } of items) this.replace(item!, route!, own);
    this.renameHandleCall(this.#callTaking(node));
  }

  #loopItemsOf(node: Node): (Node | null)[] {
    for (const loop of node.type === "Identifier" ? this.tree.ancestorsOf(node) : []) {
      if (loop.type !== "ForOfStatement" || loop.left.type !== "VariableDeclaration") continue;
      if (this.tree.textOf(loop.left.declarations[0]!.id) !== this.tree.textOf(node)) continue;
      return loop.right.type === "ArrayExpression" ? loop.right.elements : [];
    }
    return [];
  }

  /** For refs that are written in one place and used in another, as through a variable or a helper. */
  rewriteLiterals(uses: RefUse[]): void {
    for (const node of this.tree.nodes) {
      const isHandle = GIVES_HANDLE.test(methodOf(this.#callTaking(node)) ?? "");
      const written = isHandle ? writtenIn(node) : stringOf(node);
      if (!written || leadingRef(written) === undefined || this.edits.has(node) || this.#isText(node)) continue;
      const own = uses.filter((use) => use.written === written && GIVES_HANDLE.test(use.member) === isHandle);
      const route = commonRoute(own);
      if (route) this.replace(node, route, own);
    }
  }

  /** Each argument of a call such as `choose(5)`, with the uses that it would explain if it were an id. */
  idsForHelpers(uses: RefUse[]): { helper: string; index: number; node: Node; own: RefUse[] }[] {
    return this.tree.nodes.flatMap((call) => {
      if (call.type !== "CallExpression" || call.callee.type !== "Identifier") return [];
      const helper = call.callee.name;
      return call.arguments.map((node, index) => {
        const own = uses.filter(({ written, member }) => GIVES_HANDLE.test(member) && written === writtenIn(node));
        return { helper, index, node, own };
      });
    });
  }

  /** The `tab.id(…)` calls that take a helper's parameter, if that is all that the helper does with it. */
  handleCallsOf(helper: string, index: number): CallExpression[] {
    const declared = this.tree.nodes.find((node) =>
      /^(FunctionDeclaration|VariableDeclarator)$/.test(node.type) && "id" in node &&
      namesOf(node.id ?? null)[0] === helper
    );
    const fn = declared?.type === "VariableDeclarator" ? declared.init : declared;
    if (!fn || !("params" in fn) || !Array.isArray(fn.params) || !("body" in fn)) return [];
    const parameter = fn.params[index];
    if (parameter?.type !== "Identifier") return [];
    const calls = variablesIn(this.tree)
      .filter((node) => node.name === parameter.name && node !== parameter && this.tree.ancestorsOf(node).includes(fn))
      .map((node) => this.#callTaking(node));
    return calls.every((call) => GIVES_HANDLE.test(methodOf(call) ?? "")) ? calls as CallExpression[] : [];
  }

  #isText(node: Node): boolean {
    const parent = this.tree.parentOf(node);
    if (parent?.type === "ObjectProperty") return parent.key === node;
    if (parent?.type !== "CallExpression") return parent?.type === "BinaryExpression";
    const isOnTab = parent.callee.type === "MemberExpression" && parent.callee.object.type === "Identifier";
    return TAKES_TEXT.test(methodOf(parent) ?? "") &&
      !(isOnTab && parent.arguments.length > 1 && parent.arguments[0] === node);
  }
}

/** A helper that is only ever given literal ids takes selectors in their place. */
function rewriteHelpers(parts: { rewriter: RefRewriter; pending: RefUse[] }[]): void {
  const sites = parts.flatMap(({ rewriter, pending }) =>
    rewriter.idsForHelpers(pending).map((site) => ({ ...site, rewriter, route: commonRoute(site.own) }))
  );
  for (const group of Map.groupBy(sites, ({ helper, index }) => `${helper} ${index}`).values()) {
    if (group.some(({ route }) => route?.length !== 1)) continue;
    const { helper, index } = group[0]!;
    const calls = parts.flatMap(({ rewriter }) =>
      rewriter.handleCallsOf(helper, index).map((call) => ({ rewriter, call }))
    );
    if (!calls.length) continue;
    for (const { rewriter, call } of calls) rewriter.renameHandleCall(call);
    for (const { rewriter, node, route, own } of group) rewriter.replace(node, route!, own);
  }
}

/** @returns The edits for each script, and the uses whose refs they leave in place. */
export function rewriteRefs(scripts: { tree: Tree; refs: RefUse[] }[]): { edits: Edit[][]; left: RefUse[] } {
  const handled = new Set<RefUse>();
  // A node that has gone can still be asked about, by the selector that it last had.
  const lastRoutes = new Map<number, RefUse["route"]>();
  const parts = scripts.map(({ tree, refs }) => {
    const uses = refs.map((use) => {
      if (use.route) lastRoutes.set(use.ref, use.route);
      return { ...use, route: lastRoutes.get(use.ref) };
    });
    const rewriter = new RefRewriter(tree, handled);
    return { rewriter, uses, sites: Map.groupBy(uses, (use) => rewriter.nodeOf(use)) };
  });
  for (const [index, { rewriter, sites }] of parts.entries()) {
    const mayServeOthers = parts.slice(index + 1).some(({ sites }) => sites.has(undefined));
    for (const [node, uses] of sites) if (node) rewriter.rewriteAt(node, uses, mayServeOthers);
  }
  const unhandled = (from: number) => parts.slice(from).flatMap(({ uses }) => uses).filter((use) => !handled.has(use));
  const pending = parts.map((_, index) => unhandled(index));
  rewriteHelpers(parts.map(({ rewriter, uses }) => ({ rewriter, pending: uses.filter((use) => !handled.has(use)) })));
  for (const [index, { rewriter }] of parts.entries()) rewriter.rewriteLiterals(pending[index]!);
  return { edits: parts.map(({ rewriter }) => [...rewriter.edits.values()]), left: unhandled(0) };
}
