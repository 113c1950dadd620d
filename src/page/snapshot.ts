import { getAriaLevel } from "ivya/utils";
import { withAriaCaches } from "./aria_engine.ts";
import { type AriaNode, buildAriaTree, statesOf, valueOf } from "./aria_tree.ts";
import { keyOf, RefCounter } from "./nodes.ts";
import { rectOf } from "./zoom.ts";

export interface SnapshotOptions {
  depth?: number;
  boxes?: boolean;
  interactive?: boolean;
  /** Leaves out wrappers that have no name. */
  compact?: boolean;
  /** Whether links show where they lead. By default they do in a snapshot that is neither interactive nor compact. */
  urls?: boolean;
}

export interface Snapshot {
  /** A line with `frame` is to be followed by that frame's snapshot. */
  lines: { level: number; text: string; frame?: string }[];
  nextRef: number;
}

const WRAPPERS = new Set(["list", "listitem", "rowgroup", "group", "paragraph", "separator"]);
export const SHOWN_STATES = /^(checked|disabled|expanded|pressed|selected)/;

export function yamlScalar(text: string): string {
  const isPlain = /^[\p{L}\p{N}/$(]/u.test(text) && !/: |:$| #|\s$|[{}`\p{Cc}]/u.test(text) &&
    !/^(y|n|yes|no|true|false|on|off|null)$/i.test(text) && Number.isNaN(Number(text));
  return isPlain ? text : JSON.stringify(text);
}

function yamlKey(key: string): string {
  return /: | #/.test(key) ? `'${key.replaceAll("'", "''")}'` : key;
}

export function boxMark(element: Element): string {
  const { x, y, width, height } = rectOf(element);
  return `box=${[x, y, width, height].map(Math.round)}`;
}

/** The tree under `root`, in the YAML form that Playwright's snapshots have. Without `nextRef`, it has no refs. */
export function snapshot(root: Element, options: SnapshotOptions, nextRef: number | undefined): Snapshot {
  const { depth = Infinity, boxes, compact, urls = !compact } = options;
  const counter = new RefCounter(nextRef ?? 0);
  const lines: Snapshot["lines"] = [];

  const keyFor = (node: AriaNode) => {
    const { element, role, name } = node;
    const marks = statesOf(node).filter((state) => SHOWN_STATES.test(state));
    if (getAriaLevel(element)) marks.push(`level=${getAriaLevel(element)}`);
    if (nextRef !== undefined) marks.push(`ref=e${counter.refOf(element)}`);
    if (boxes) marks.push(boxMark(element));
    return yamlKey([role, ...name ? [JSON.stringify(name)] : [], ...marks.map((mark) => `[${mark}]`)].join(" "));
  };

  const visit = (node: AriaNode | string, level: number): void => {
    if (typeof node === "string") return void lines.push({ level, text: `- text: ${yamlScalar(node)}` });
    if (compact && WRAPPERS.has(node.role) && !node.name && !node.interactive) {
      return node.children.forEach((child) => visit(child, level));
    }
    const { element } = node;
    const key = `- ${keyFor(node)}`;
    const goesDeeper = level + 1 < depth;
    if (node.role === "iframe") {
      return void lines.push({ level, text: key, frame: goesDeeper ? keyOf(element) : undefined });
    }

    const value = element.localName === "select" ? undefined : valueOf(element);
    const all = value ? [value] : node.children.length === 1 && node.children[0] === node.name ? [] : node.children;
    const url = urls && node.role === "link" && goesDeeper ? element.getAttribute("href") : null;
    if (all.length === 1 && typeof all[0] === "string" && url === null) {
      return void lines.push({ level, text: `${key}: ${yamlScalar(all[0])}` });
    }
    const children = goesDeeper ? all : [];
    lines.push({ level, text: children.length || url !== null ? `${key}:` : key });
    if (url !== null) lines.push({ level: level + 1, text: `- /url: ${yamlScalar(url)}` });
    for (const child of children) visit(child, level + 1);
  };
  withAriaCaches(() => buildAriaTree(root).forEach((node) => visit(node, 0)));
  return { lines, nextRef: counter.next };
}
