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
  /** The help text that a field shows. */
  description?: string;
  /** Why a field was refused, in the page's words or the browser's. */
  error?: string;
}

export interface Observation {
  url: string;
  title: string;
  viewport: Viewport;
  scroll: { x: number; y: number; width: number; height: number; scrollWidth: number; scrollHeight: number };
  elements: ObservedElement[];
}

export interface ObserveOptions extends TimeOptions {
  /** Adds headings, landmarks and content. */
  includeAll?: boolean;
  viewportOnly?: boolean;
  /** Only this element and what is in it. */
  selector?: Selector;
  /** Leaves out what has no name and cannot be acted on. */
  compact?: boolean;
}

export interface PageSnapshotOptions extends SnapshotOptions {
  /** Only what can be acted on, with alerts and the fields' errors. */
  interactive?: boolean;
  /** Only what has changed since this tab's last snapshot with the same selector and options. */
  diff?: boolean;
  /** Only this element and what is in it. */
  selector?: Selector;
  /** Leaves out wrappers that have no name. */
  compact?: boolean;
  /** Whether links show where they lead. By default they do, unless the snapshot is interactive or compact. */
  urls?: boolean;
}

export interface Seeing {
  /** Lists the interactive elements and alerts, or with `includeAll` also headings, landmarks and content. */
  observe(options?: ObserveOptions): Promise<Observation>;
  /** The accessibility tree as YAML. Each `[ref=eN]` in it is a selector. */
  ariaSnapshot(selector?: Selector | null, options?: PageSnapshotOptions): Promise<string>;
  ariaSnapshot(options: PageSnapshotOptions): Promise<string>;
}
