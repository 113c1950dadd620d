/** One document's part of a page state. */
import { isFrame } from "./dom.ts";
import { keyOf } from "./nodes.ts";
import { holdsPassword } from "./passwords.ts";
import { type Box, type Point, type Query, STATE_GLOBAL } from "./protocol.ts";
import { queryAll } from "./query.ts";
import { type Snapshot, snapshot } from "./snapshot.ts";
import { LONG_ATTRIBUTES, LONG_TEXT_CHARS, type Serialized, type StateNode } from "./state_node.ts";
import { rectOf } from "./zoom.ts";

/** More would hold the page up for seconds at every step. */
const MAX_ELEMENTS = 20_000;
const MAX_CHARS = 16 * 1024 * 1024;

export interface DocumentContent {
  /** Names this content, so that it need not be sent again. */
  version: string;
  /** A `StateNode`. A long attribute is `{ text }`, a key of `texts`. */
  json: string;
  /** Null for one that is in the content that the tab has. */
  texts: Record<number, string | null>;
  lines: Snapshot["lines"];
}

export interface DocumentState {
  url: string;
  scroll: Point;
  prefersDark?: true;
  /** Absent if it is the one that the tab has. */
  content?: DocumentContent;
  frames: { id: number; key: string }[];
  /** What each query found, if anything. */
  targets: ({ id: number; box: Box } | null)[];
}

let latest: Omit<DocumentContent, "texts"> | undefined;
/** The long texts of `latest`, with their keys. */
let latestTexts = new Map<string, number>();
let latestSight = "";
let nextKey = 0;

/** Takes style sheets and pictures out of their elements, so that one which has not changed is not sent again. */
function takeLongTexts(elements: Iterable<StateNode>): Map<string, number> {
  const texts = new Map<string, number>();
  for (const { attributes = {} } of elements) {
    for (const name of LONG_ATTRIBUTES) {
      const text = attributes[name];
      if (typeof text !== "string" || text.length < LONG_TEXT_CHARS) continue;
      if (!texts.has(text)) texts.set(text, latestTexts.get(text) ?? nextKey++);
      Object.assign(attributes, { [name]: { text: texts.get(text) } });
    }
  }
  return texts;
}

/** Which elements can be seen. `:hover`, `:focus` or a new viewport change that, and not the markup. */
function sightOf(elements: Iterable<Element>): string {
  let sight = "";
  for (const element of elements) sight += element.checkVisibility?.({ visibilityProperty: true }) ? "1" : "0";
  return sight;
}

function firstMatch(query: Query | undefined): Element | undefined {
  try {
    return query && queryAll(query.steps, false, false)[0];
  } catch {
    // The call itself says what is wrong with its selector.
    return undefined;
  }
}

/** @returns Null if the program that writes documents down has yet to be installed. */
export function documentState(
  known: string | undefined,
  queries: (Query | undefined)[],
): DocumentState | { leftOut: string } | null {
  const count = document.getElementsByTagName("*").length;
  if (count > MAX_ELEMENTS) return { leftOut: `the page has ${count} elements, and the limit is ${MAX_ELEMENTS}` };
  const serialize: ((isPassword: typeof holdsPassword) => Serialized) | undefined = Reflect.get(self, STATE_GLOBAL);
  if (!serialize) return null;
  const { node, elements } = serialize(holdsPassword);
  const texts = takeLongTexts(elements.values());
  const json = JSON.stringify(node);
  const chars = [...texts.keys()].reduce((sum, { length }) => sum + length, json.length);
  if (chars > MAX_CHARS) return { leftOut: "the page is over 16 MiB when written down" };
  const had = latest?.version === known ? latestTexts : undefined;
  const news = Object.fromEntries([...texts].map(([text, key]) => [key, had?.has(text) ? null : text]));
  latestTexts = texts;
  const sight = sightOf(elements.keys());
  if (latest?.json !== json || latestSight !== sight) {
    latestSight = sight;
    const root = document.body ?? document.documentElement;
    const version = crypto.getRandomValues(new Uint32Array(2)).join();
    latest = { version, json, lines: root ? snapshot(root, {}, undefined).lines : [] };
  }
  const targets = queries.map(firstMatch).map((target) => {
    const id = target && elements.get(target)?.id;
    return id ? { id, box: rectOf(target).toJSON() } : null;
  });
  return {
    url: location.href,
    scroll: { x: scrollX, y: scrollY },
    prefersDark: matchMedia("(prefers-color-scheme: dark)").matches || undefined,
    content: latest.version === known ? undefined : { ...latest, texts: news },
    frames: [...elements].filter(([element]) => isFrame(element)).map(([frame, { id }]) => ({ id, key: keyOf(frame) })),
    targets,
  };
}
