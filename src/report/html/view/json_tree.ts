/** JSON as a tree. It is read from the text, since parsing would reorder keys such as "2", and round numbers. */
import { type Node as JsonNode, parseTree } from "jsonc-parser";
import { plural } from "../../../base/text.ts";
import { el, paged } from "./dom.ts";
import { dim } from "./labels.ts";

const MEMBERS_AT_ONCE = 200;
/** Branches start open until about this many lines are shown. */
const OPEN_LINES = 60;

function parse(text: string): JsonNode | undefined {
  if (!/^\s*[[{]/.test(text)) return undefined;
  try {
    // The tree's parser forgives what is not JSON.
    JSON.parse(text);
    return parseTree(text);
  } catch {
    return undefined;
  }
}

/** @returns Nothing if `text` is not a JSON object or list. */
export function jsonTree(text: string): HTMLElement | undefined {
  const root = parse(text);
  if (!root) return undefined;
  const written = ({ offset, length }: JsonNode) => text.slice(offset, offset + length);
  let lines = 0;
  const view = (node: JsonNode, name?: string): HTMLElement => {
    const label = name !== undefined && [el("span", "key", name), ": "];
    const members = node.children ?? [];
    if (!members.length) {
      return el("div", "leaf", label, el("span", node.type === "string" ? "string" : "literal", written(node)));
    }
    const size = node.type === "array" ? `[${plural(members.length, "item")}]` : `{${plural(members.length, "key")}}`;
    const branch = el("details", "", el("summary", "", el("span", "", label, dim(size))));
    const fill = () => {
      if (branch.childElementCount > 1) return;
      lines += members.length;
      const rows = paged([...members.entries()], MEMBERS_AT_ONCE, ([i, member]) => {
        const [key, value] = member.children ?? [];
        return member.type === "property" ? view(value!, written(key!)) : view(member, `${i}`);
      });
      branch.append(el("div", "inside", rows));
    };
    branch.addEventListener("toggle", fill);
    branch.open = node === root || lines + members.length <= OPEN_LINES;
    if (branch.open) fill();
    return branch;
  };
  return el("div", "block tree", view(root));
}
