/** How the two imitated versions of cmux differ. */
export interface Dialect {
  /** `navigate` and `reload` answer at the commit, not at once. */
  awaitsCommit: boolean;
  setsViewport: boolean;
  /** `open_split` heeds its profile params. */
  picksProfile: boolean;
  /** Input is decoded line by line, up to a cap, not piece by piece. */
  decodesLines: boolean;
  /** `eval` results are copied in the page, within limits, and a lost frame is an error. */
  limitsResults: boolean;
  recoversHungPages: boolean;
  pressesSpace: boolean;
}

function allOr(isLater: boolean): Dialect {
  return {
    awaitsCommit: isLater,
    setsViewport: isLater,
    picksProfile: isLater,
    decodesLines: isLater,
    limitsResults: isLater,
    recoversHungPages: isLater,
    pressesSpace: isLater,
  };
}

export const DIALECTS = { "0.64": allOr(false), latest: allOr(true) };
export type DialectName = keyof typeof DIALECTS;
