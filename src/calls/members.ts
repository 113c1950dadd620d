import type { Call } from "./definition.ts";

export interface Member {
  call: Call;
  /** Its first argument says which element is meant. */
  takesSelector: boolean;
}

export function members(withSelector: Record<string, Call>, without: Record<string, Call>): Map<string, Member> {
  const entries = (calls: Record<string, Call>, takesSelector: boolean) =>
    Object.entries(calls).map(([name, call]): [string, Member] => [name, { call, takesSelector }]);
  return new Map([...entries(withSelector, true), ...entries(without, false)]);
}
