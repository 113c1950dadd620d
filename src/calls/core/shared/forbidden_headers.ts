/** The request headers that the Fetch standard keeps from pages. */
import type { Decision } from "../../../browser/routes.ts";
import type { HeldRequest } from "../../../tab/interception.ts";

const FORBIDDEN = new RegExp(`^(${
  [
    "accept-(charset|encoding)|access-control-request-(headers|method)|connection|content-length|cookie2?|date|dnt",
    "expect|host|keep-alive|origin|referer|set-cookie|te|trailer|transfer-encoding|upgrade|via|(proxy|sec)-.*",
  ].join("|")
})$`);

/** Undoes what `decision` does to those. @param onUndone Hears of each to which it gave a value of its own. */
export function keepingForbidden(asked: HeldRequest, decision: Decision, onUndone: (name: string) => void): Decision {
  if (!("changes" in decision) || !decision.changes?.headers) return decision;
  const given = Object.entries(decision.changes.headers);
  for (const [name, value] of given) if (FORBIDDEN.test(name) && value !== asked.headers[name]) onUndone(name);
  const headers = Object.fromEntries([
    ...Object.entries(asked.headers).filter(([name]) => FORBIDDEN.test(name)),
    ...given.filter(([name]) => !FORBIDDEN.test(name)),
  ]);
  return { ...decision, changes: { ...decision.changes, headers } };
}
