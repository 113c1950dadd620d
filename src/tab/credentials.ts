import type { Credentials } from "./driver.ts";

/** The first of `known` that is for `origin`, or for any. */
export function credentialsFor<Kind extends Credentials>(
  known: Kind | Kind[] | null | undefined,
  origin: string,
): Kind | undefined {
  const all = Array.isArray(known) ? known : known ? [known] : [];
  return all.find((each) => (each.origin?.toLowerCase() ?? origin) === origin);
}
