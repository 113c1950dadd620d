/** Calls that describe a document. */
import type { Selector, TimeOptions, Viewport } from "../values.d.ts";
import type { SnapshotOptions } from "./elements.d.ts";

export interface ObservedElement {
  /** For `tab.id(n)`. */
  id: number;
  role: string;
  name: string;
  value?: string;
  /** Such as `checked` and `disabled`. */
  states: string[];
}

export interface Observation {
  url: string;
  title: string;
  viewport: Viewport;
  scroll: { x: number; y: number; width: number; height: number; scrollWidth: number; scrollHeight: number };
  elements: ObservedElement[];
}

export interface Seeing {
  /** Lists the interactive elements, or with `includeAll` also headings, landmarks and content. */
  observe(options?: TimeOptions & { includeAll?: boolean; viewportOnly?: boolean }): Promise<Observation>;
  /** The accessibility tree as YAML. Each `[ref=eN]` in it is a selector. */
  ariaSnapshot(selector?: Selector | null, options?: SnapshotOptions): Promise<string>;
  ariaSnapshot(options: SnapshotOptions): Promise<string>;
}
