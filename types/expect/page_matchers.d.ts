/** The matchers for tabspec's own objects. All but `toBeOK` look again until they hold. */
import type { Role } from "../finding.d.ts";
import type { BaselineOptions } from "../pictures.d.ts";
import type { OneOrMany, Pattern, TimeOptions } from "../values.d.ts";

export interface CaseOptions extends TimeOptions {
  ignoreCase?: boolean;
}

export interface TextOptions extends CaseOptions {
  useInnerText?: boolean;
}

interface AppearanceMatchers {
  /** Compares with a baseline beside the spec. `--update-snapshots` writes it. */
  toHaveScreenshot(name?: OneOrMany<string>, options?: BaselineOptions): Promise<void>;
  toHaveScreenshot(options: BaselineOptions): Promise<void>;
  /** The template is YAML that lists nodes which must be there, in order. */
  toMatchAriaSnapshot(template: string, options?: TimeOptions): Promise<void>;
  /** The template is a file among the spec's baselines, such as `cart.aria.yml`. */
  toMatchAriaSnapshot(options?: TimeOptions & { name?: string }): Promise<void>;
}

/** For a locator or a handle. A list has one entry for each element. */
export interface ElementMatchers extends AppearanceMatchers {
  toBeAttached(options?: TimeOptions & { attached?: boolean }): Promise<void>;
  toBeVisible(options?: TimeOptions & { visible?: boolean }): Promise<void>;
  /** An element that is not there is hidden. */
  toBeHidden(options?: TimeOptions): Promise<void>;
  toBeEnabled(options?: TimeOptions & { enabled?: boolean }): Promise<void>;
  toBeDisabled(options?: TimeOptions): Promise<void>;
  toBeEditable(options?: TimeOptions & { editable?: boolean }): Promise<void>;
  toBeChecked(options?: TimeOptions & { checked?: boolean; indeterminate?: boolean }): Promise<void>;
  toBeFocused(options?: TimeOptions): Promise<void>;
  toBeEmpty(options?: TimeOptions): Promise<void>;
  toBeInViewport(options?: TimeOptions & { ratio?: number }): Promise<void>;
  /** The whole text matches. */
  toHaveText(text: OneOrMany<Pattern>, options?: TextOptions): Promise<void>;
  toContainText(text: OneOrMany<Pattern>, options?: TextOptions): Promise<void>;
  toHaveValue(value: Pattern, options?: TimeOptions): Promise<void>;
  /** For a `<select multiple>`. */
  toHaveValues(values: readonly Pattern[], options?: TimeOptions): Promise<void>;
  toHaveCount(count: number, options?: TimeOptions): Promise<void>;
  /** The whole attribute matches. */
  toHaveClass(names: OneOrMany<Pattern>, options?: TimeOptions): Promise<void>;
  toContainClass(names: OneOrMany<string>, options?: TimeOptions): Promise<void>;
  toHaveAttribute(name: string, value: Pattern, options?: CaseOptions): Promise<void>;
  toHaveAttribute(name: string, options?: TimeOptions): Promise<void>;
  toHaveId(id: Pattern, options?: TimeOptions): Promise<void>;
  /** The computed style matches. */
  toHaveCSS(name: string, value: Pattern, options?: TimeOptions & { pseudo?: "before" | "after" }): Promise<void>;
  /** `name` may be a path, such as `dataset.id`. */
  toHaveJSProperty(name: string, value: unknown, options?: TimeOptions): Promise<void>;
  toHaveRole(role: Role, options?: TimeOptions): Promise<void>;
  toHaveAccessibleName(name: Pattern, options?: CaseOptions): Promise<void>;
  toHaveAccessibleDescription(description: Pattern, options?: CaseOptions): Promise<void>;
  toHaveAccessibleErrorMessage(message: Pattern, options?: CaseOptions): Promise<void>;
}

/** A `URLPattern`, which older DOM libraries do not declare. */
interface UrlPattern {
  readonly pathname: string;
  test(url: string): boolean;
}

export interface FrameMatchers {
  toHaveTitle(title: Pattern, options?: CaseOptions): Promise<void>;
  /** A string is the whole URL, resolved against the base URL. */
  toHaveURL(url: Pattern | URL | UrlPattern | ((url: URL) => boolean), options?: CaseOptions): Promise<void>;
}

/** For `tab` or `page`. */
export interface PageMatchers extends FrameMatchers, AppearanceMatchers {}

export interface ResponseMatchers {
  /** The status is from 200 to 299. */
  toBeOK(): Promise<void>;
}

export interface RetryOptions extends TimeOptions {
  /** Milliseconds between tries. The last repeats. */
  intervals?: readonly number[];
}

export interface FunctionMatchers {
  /** Calls the function until it does not throw, by default for as long as the spec has left. */
  toPass(options?: RetryOptions): Promise<void>;
}

// Without this, a declaration file exports its private names too.
export {};
