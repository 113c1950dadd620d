/** A case that a target is known not to pass. It must be refused by name, and once it passes the suite fails. */
export interface Gap {
  target: string;
  /** `<group> > <name of the case>` */
  case: string;
  reason: string;
  /** Must match the error of the spec or of one of its steps. */
  refusal: RegExp;
}

export const GAPS: Gap[] = [];
