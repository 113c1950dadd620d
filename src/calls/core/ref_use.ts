import type { SourcePosition } from "../../base/errors.ts";
import type { StableSelectors } from "../../page/stable_selector.ts";

/** One use of a ref, with selectors that lead to the same element. */
export interface RefUse {
  ref: number;
  /** The whole selector that began with it. */
  written: string;
  member: string;
  position: SourcePosition | undefined;
  /** The outermost of the script's own calls that led to it. */
  origin?: SourcePosition;
  /** Which argument held it, and under which key if that is an options object. Absent if none did. */
  argument?: { index: number; key?: "selector" };
  /** The frames to enter, outermost first, and then the element. Absent if its node had gone. */
  route?: StableSelectors[];
}
