/** The ways to make and narrow a locator. */
import type { Located, Pattern, Selector } from "./values.d.ts";

/** Any ARIA role. The common ones are listed for completion. */
export type Role =
  | ("alert" | "alertdialog" | "article" | "banner" | "button" | "cell" | "checkbox" | "columnheader" | "combobox")
  | ("complementary" | "contentinfo" | "dialog" | "form" | "grid" | "gridcell" | "group" | "heading" | "img" | "link")
  | ("list" | "listbox" | "listitem" | "main" | "menu" | "menuitem" | "navigation" | "option" | "paragraph")
  | ("progressbar" | "radio" | "radiogroup" | "region" | "row" | "rowheader" | "searchbox" | "slider" | "spinbutton")
  | ("status" | "switch" | "tab" | "table" | "tablist" | "tabpanel" | "textbox" | "toolbar" | "tooltip" | "treeitem")
  | (string & Record<never, never>);

export interface ExactOption {
  /** The whole text must match, in the same case. */
  exact?: boolean;
}

export interface RoleOptions extends ExactOption {
  /** The accessible name. */
  name?: Pattern;
  /** The accessible description. */
  description?: Pattern;
  level?: number;
  checked?: boolean;
  disabled?: boolean;
  expanded?: boolean;
  includeHidden?: boolean;
  pressed?: boolean;
  selected?: boolean;
}

export interface FilterOptions {
  hasText?: Pattern;
  hasNotText?: Pattern;
  has?: Located;
  hasNot?: Located;
  visible?: boolean;
}

/** Makes locators, which find their element anew at each call. */
export interface Finding<Found, InFrame = Found> {
  locator(selector: Selector, options?: FilterOptions): Found;
  /** Looks inside the `<iframe>` that matches. A page or a frame may leave the selector out, to look in any frame. */
  frameLocator(selector?: string): InFrame;
  getByRole(role: Role, options?: RoleOptions): Found;
  getByText(text: Pattern, options?: ExactOption): Found;
  getByLabel(text: Pattern, options?: ExactOption): Found;
  getByPlaceholder(text: Pattern, options?: ExactOption): Found;
  getByAltText(text: Pattern, options?: ExactOption): Found;
  getByTitle(text: Pattern, options?: ExactOption): Found;
  getByTestId(id: Pattern): Found;
  /** A ref from a snapshot with `mode: "ai"`. */
  getByRef(ref: string): Found;
}

export interface Narrowing<Found> {
  first(): Found;
  last(): Found;
  /** Counts from 0, or back from -1. */
  nth(index: number): Found;
  filter(options?: FilterOptions): Found;
  visible(): Found;
  /** Looks inside each match of `parent`, so that `nth` counts anew in each. */
  within(parent: Located): Found;
  and(other: Located): Found;
  or(other: Located): Found;
  /** A locator for each element that matches now. */
  all(): Promise<Found[]>;
}
