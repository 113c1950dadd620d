/** One document's part of a page state. */
import { isFrame } from "./dom.ts";
import { keyOf } from "./nodes.ts";
import { holdsPassword } from "./passwords.ts";
import { type Box, type Point, type Query, STATE_GLOBAL } from "./protocol.ts";
import { queryAll } from "./query.ts";
import { type Snapshot, snapshot } from "./snapshot.ts";
import type { Serialized } from "./state_node.ts";
import { rectOf } from "./zoom.ts";

/** More would hold the page up for seconds at every step. */
const MAX_ELEMENTS = 20_000;
const MAX_CHARS = 16 * 1024 * 1024;

export interface DocumentContent {
  /** Names this content, so that it need not be sent again. */
  version: string;
  /** A `StateNode`. */
  json: string;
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

let latest: DocumentContent | undefined;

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
  const json = JSON.stringify(node);
  if (json.length > MAX_CHARS) return { leftOut: "the page is over 16 MiB when written down" };
  if (latest?.json !== json) {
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
    content: latest.version === known ? undefined : latest,
    frames: [...elements].filter(([element]) => isFrame(element)).map(([frame, { id }]) => ({ id, key: keyOf(frame) })),
    targets,
  };
}
