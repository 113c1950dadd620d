/** Takes an icon out of an SVG file, for a `<use>` that may not load that file. */
import type { StateNode } from "../../../evidence/states/format.ts";

export const SVG = "http://www.w3.org/2000/svg";
export const [ELEMENT, TEXT] = [2, 3];
const PAINT = /(url\(\s*["']?#)([^"')\s]+)/g;

/**
 * A `<defs>` with the icon and all that it refers to, such as gradients. Style sheets are left out, since they would
 * reach the whole page.
 *
 * @param id Empty for the whole file.
 * @param name The icon's new id. The other ids begin with it, so that none is one of the page's.
 */
export function iconFrom(file: Document, id: string, name: string): StateNode | undefined {
  const icon = id ? file.getElementById(id) : file.documentElement;
  if (!icon) return undefined;
  const needed = new Set<Element>([icon]);
  const renamed = (old: string) => old === icon.id ? name : `${name}-${old}`;
  const follow = (to: string) => {
    const other = file.getElementById(to);
    if (other && !icon.contains(other)) needed.add(other);
    return renamed(to);
  };
  const valueOf = ({ localName, value }: Attr) => {
    if (localName === "id") return renamed(value);
    if (localName === "href" && value.startsWith("#")) return `#${follow(value.slice(1))}`;
    return value.replace(PAINT, (_, start, to) => start + follow(to));
  };
  const copy = (node: Node): StateNode[] => {
    if (node.nodeType === TEXT) return [{ type: TEXT, id: 0, textContent: node.textContent! }];
    const element = node as Element;
    if (element.namespaceURI !== SVG || element.localName === "style") return [];
    const attributes = Object.fromEntries([...element.attributes].map((each) => [each.name, valueOf(each)]));
    if (element === icon) attributes.id = name;
    const childNodes = [...element.childNodes].flatMap(copy);
    return [{ type: ELEMENT, id: 0, tagName: element.localName, isSVG: true, attributes, childNodes }];
  };
  const childNodes: StateNode[] = [];
  // The set grows meanwhile.
  for (const element of needed) childNodes.push(...copy(element));
  return { type: ELEMENT, id: 0, tagName: "defs", isSVG: true, childNodes };
}
