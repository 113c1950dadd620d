/** How page states are stored, and what a reader gets. docs/reference/trace.md describes it for users. */
import type { Content } from "../../base/digest.ts";
import type { Point, StateNode } from "../../tab/page_state.ts";

export type { StateNode };

export const STATES_FORMAT = 1;

/** A long text has a blob of its own, gzipped, so that a run holds a style sheet once. */
export type StoredText = string | Content;

/** A node whose children are indexes into the pack's `nodes`. So states share every subtree that did not change. */
export interface StoredNode extends Omit<StateNode, "childNodes" | "attributes" | "textContent"> {
  childNodes?: number[];
  attributes?: Record<string, StoredText | number | boolean | null>;
  textContent?: StoredText;
}

export interface StoredDocument extends Omit<StateDocument, "node" | "frames"> {
  node: number;
  frames: Record<number, StoredDocument>;
}

export interface StoredState extends Pick<PageState, "viewport" | "point"> {
  document: StoredDocument;
  /** An index into the pack's `ariaSnapshots`. */
  aria: number;
}

/** All states of one attempt at a spec: gzipped JSON, in the blob `states.pack` of its record. */
export interface StatePack {
  format: typeof STATES_FORMAT;
  nodes: StoredNode[];
  ariaSnapshots: string[];
  states: StoredState[];
}

export interface StateDocument {
  url: string;
  /** For `rebuild` of rrweb-snapshot. Ids are unique within one document. */
  node: StateNode;
  scroll: Point;
  /** Whether `prefers-color-scheme` was dark. */
  prefersDark?: true;
  /** The document in each frame element, by that element's id. One that could not be reached is absent. */
  frames: Record<number, StateDocument>;
  /** The id of the step's element, if it is in this document. */
  target?: number;
}

export interface PageState {
  document: StateDocument;
  viewport: { width: number; height: number };
  /** Where the pointer acted, in the tab's viewport. */
  point?: Point;
  ariaSnapshot: string;
  /** The styles, fonts and images that the record has, by URL. A redirect's URL gives what it led to. */
  resources: Record<string, Content & { contentType: string }>;
}

/** A picture of the film strip: a small JPEG, or one of the spec's screenshots. `atMs` counts like a step's `startMs`. */
export interface FilmFrame extends Content {
  atMs: number;
  width: number;
  height: number;
}
