/** A node as rrweb-snapshot writes it. That package does not ship the types of its nodes. */
export interface StateNode {
  /** 0 is a document, 1 a doctype, 2 an element, 3 text, 4 CDATA and 5 a comment. */
  type: number;
  id: number;
  tagName?: string;
  /** With rrweb's own, such as `_cssText`, `rr_scrollTop` and a canvas's `rr_dataURL`. */
  attributes?: Record<string, string | number | boolean | null>;
  childNodes?: StateNode[];
  textContent?: string;
  isSVG?: boolean;
  isShadowHost?: boolean;
  /** It is a child of its parent's shadow root. */
  isShadow?: boolean;
  compatMode?: string;
  name?: string;
  publicId?: string;
  systemId?: string;
}

/** These may be long, and the same from state to state. */
export const LONG_ATTRIBUTES = ["_cssText", "rr_dataURL"];
export const LONG_TEXT_CHARS = 4096;

export interface Serialized {
  node: StateNode;
  /** What each element was written as. */
  elements: Map<Element, StateNode>;
}
