/** The fragment names what is shown. It never reaches the server. */
import { type Child, el } from "../../../report/html/view/dom.ts";
import type { Change } from "../../http/service.ts";

/** A thread, a run or a tool. */
export type Place = Change;

function fragmentOf({ kind, id }: Place): string {
  return `#${new URLSearchParams({ [kind]: id })}`;
}

export function currentPlace(): Place | undefined {
  const fields = new URLSearchParams(location.hash.slice(1));
  const kind = (["thread", "run", "tool"] as const).find((name) => fields.get(name));
  return kind && { kind, id: fields.get(kind)! };
}

export function linkTo(place: Place, ...children: Child[]): HTMLAnchorElement {
  return Object.assign(el("a", "", children), { href: fragmentOf(place) });
}

/** Takes `token=…` out of the address, so that it is neither seen nor copied with it. */
export function takeToken(): string | undefined {
  // A "+" in a token is meant as one.
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token === null) return undefined;
  const place = currentPlace();
  history.replaceState(null, "", place ? fragmentOf(place) : location.pathname);
  return token;
}
