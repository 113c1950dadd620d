/** Finds out whether a hover is meant for CSS, which only real input can reach. */
import { lineage } from "./dom.ts";

const REVEALING = ["display", "visibility", "opacity", "content", "height", "max-height", "left", "top", "transform"];

function* styleRules(rules: CSSRuleList): Generator<CSSStyleRule> {
  for (const rule of rules) {
    if (rule instanceof CSSStyleRule) yield rule;
    else if (rule instanceof CSSGroupingRule) yield* styleRules(rule.cssRules);
  }
}

function readableRules(root: Document | ShadowRoot): CSSStyleRule[] {
  return [...root.styleSheets, ...root.adoptedStyleSheets ?? []].flatMap((sheet) => {
    try {
      return [...styleRules(sheet.cssRules)];
    } catch {
      return [];
    }
  });
}

/** The selector of a rule that would show or move something else while the pointer is on `element`. */
export function revealingHoverRule(element: Element): string | undefined {
  const hovered = [...lineage(element)];
  const root = element.getRootNode() as Document | ShadowRoot;
  for (const { selectorText, style } of readableRules(root)) {
    if (!selectorText.includes(":hover") || !REVEALING.some((name) => style.getPropertyValue(name))) continue;
    for (const selector of selectorText.split(/,(?![^(]*\))/)) {
      const [, subject, rest] = /^(.*):hover[^\s>+~]*?((?:[\s>+~]|::).*)$/.exec(selector.trim()) ?? [];
      if (!rest) continue;
      const plain = subject!.replace(/(^|[\s>+~])$/, "$1*");
      try {
        const hasEffect = rest.startsWith("::") || !!root.querySelector(plain + rest.replace(/::.*/, ""));
        if (hasEffect && hovered.some((each) => each.matches(plain))) return selector.trim();
      } catch { /* The :hover was inside brackets, and what is left is no selector. */ }
    }
  }
}
