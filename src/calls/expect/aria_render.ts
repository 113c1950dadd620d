/** An accessibility tree in the two forms of Playwright's snapshots. */
import type { Outline } from "../../page/protocol.ts";

type Node = Outline | string;

const STATES = ["checked", "disabled", "expanded", "active", "invalid", "level", "pressed", "selected", "aria-hidden"];
const MAX_NAME_CHARS = 900;
/** What YAML would take for something other than this text. */
const SPECIAL = /^$|^[-&*[\],?!>|@"'#%\s]|\s$|:(\s|$)|\s#|[{}`\p{Cc}]|^(y|n|yes|no|true|false|on|off|null)$/iu;

function scalar(text: string): string {
  return SPECIAL.test(text) || !Number.isNaN(Number(text)) ? JSON.stringify(text) : text;
}

function shownStates({ states }: Outline): string[] {
  return STATES.flatMap((wanted) => states.filter((state) => state.split("=")[0] === wanted));
}

function propertiesOf({ properties }: Outline): [string, string][] {
  return Object.entries(properties).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, value.replace(/^(data:[^,]*,).+/s, "$1…")]]
  );
}

function keyOf(node: Outline): string {
  const { role, name, ref, hasPointer, box } = node;
  const marks = [
    ...shownStates(node),
    ...ref ? [`ref=${ref}`] : [],
    ...hasPointer ? ["cursor=pointer"] : [],
    ...box ? [`box=${[box.x, box.y, box.width, box.height].map(Math.round)}`] : [],
  ];
  const shownName = name && name.length <= MAX_NAME_CHARS ? [JSON.stringify(name)] : [];
  const key = [role, ...shownName, ...marks.map((mark) => `[${mark}]`)].join(" ");
  return SPECIAL.test(key) ? `'${key.replaceAll("'", "''")}'` : key;
}

function loneText({ children: [first, ...others] }: Outline): string | undefined {
  return typeof first === "string" && !others.length ? first : undefined;
}

/** `nodes` as the lines of a template that they match. @param depth How many levels below them are shown. */
export function render(nodes: Node[], depth = Infinity): string[] {
  return nodes.flatMap((node) => {
    if (typeof node === "string") return [`- text: ${scalar(node)}`];
    const properties = propertiesOf(node).map(([name, value]) => `- /${name}: ${scalar(value)}`);
    if (loneText(node) && !properties.length) return [`- ${keyOf(node)}: ${scalar(loneText(node)!)}`];
    const inner = [...properties, ...depth > 0 ? render(node.children, depth - 1) : []];
    return [`- ${keyOf(node)}${inner.length ? ":" : ""}`, ...inner.map((line) => `  ${line}`)];
  });
}

export function toJson(nodes: Node[], depth = Infinity, isTop = true): unknown[] {
  return nodes.map((node) => {
    if (typeof node === "string") return isTop ? { role: "text", text: node } : node;
    const { role, name, ref, hasPointer, box, children } = node;
    const states = shownStates(node).map((state) => state.split("="))
      .map(([state, value]) => [state, value === undefined ? true : Number(value) || value]);
    const text = loneText(node);
    return {
      ...{ role, ...name && { name }, ...Object.fromEntries([...states, ...propertiesOf(node)]) },
      ...{ ...ref && { ref }, ...hasPointer && { cursor: "pointer" }, ...box && { box } },
      ...text ? { text } : children.length && depth > 0 && { children: toJson(children, depth - 1, false) },
    };
  });
}
