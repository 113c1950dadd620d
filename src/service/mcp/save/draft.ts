/** Turns the history of a tab into the text of a spec. */
import { basename } from "node:path";
import type { RefUse } from "../../../calls/core/ref_use.ts";
import type { History, RanScript } from "../tabs.ts";
import { type JoinOptions, joinScripts } from "./join.ts";
import { withoutLooks } from "./looks.ts";
import { asModule } from "./module.ts";
import { withoutOrigin } from "./origin.ts";
import { type Hidden, isKey, markPasswords, withoutSecrets } from "./secrets.ts";
import { type Part, select, type Selection } from "./select.ts";

export interface Draft extends Omit<Selection, "parts"> {
  code: string;
  /** The secrets and params that a run must be given. */
  asked: Hidden[];
  refsLeft: RefUse[];
  /** For a module, the calls that it makes on the `tab` fixture. */
  onTab?: string[];
  hasPressedPassword: boolean;
}

/** The selectors that never matched more than one element. */
function uniqueIn(parts: Part[]): Set<string> {
  const found = parts.flatMap(({ calls }) => calls.flatMap(({ found }) => found ?? []));
  const where = (test: (matches: number) => boolean) =>
    new Set(found.filter(({ matches = 0 }) => test(matches)).map(({ selector }) => selector));
  const ofRefs = parts.flatMap(({ refs }) => refs.flatMap(({ route = [] }) => route.flatMap(Object.values)));
  return where((matches) => matches === 1).difference(where((matches) => matches > 1)).union(new Set(ofRefs));
}

/** @throws {UsageError} */
export function draftOf(
  history: History,
  chosen: RanScript[],
  { as, ...options }: Omit<JoinOptions, "mayReturn"> & { as: "script" | "module" },
): Draft {
  const { parts: selected, ...sources } = select(history.scripts, chosen);
  const calls = selected.flatMap(({ calls }) => calls);
  // A surface that was attached to had a page already.
  const opening = history.startUrl !== "about:blank" && calls[0]?.about !== "destination"
    ? [{ number: 0, code: `await tab.goto(${JSON.stringify(history.startUrl)});`, params: {}, refs: [], calls: [] }]
    : [];
  const { parts, hidden } = markPasswords([...opening, ...selected], history.redactor!.secrets);
  const { code: joined, refsLeft } = joinScripts(parts, { ...options, mayReturn: as === "script" });
  // A ref that is left gets its number from the looks before it.
  const { code, asked } = withoutSecrets(
    withoutOrigin(refsLeft.length ? joined : withoutLooks(joined), history.servedAt),
    hidden,
  );
  const hasPressedPassword = calls.some(({ password, member }) => password && isKey(member));
  const title = basename(options.id).replace(/\.spec\.\w+$/, "").replace(/[-_]+/g, " ");
  const form = as === "module" ? asModule(code, title, uniqueIn(parts)) : { code };
  return { ...sources, ...form, asked, refsLeft, hasPressedPassword };
}
