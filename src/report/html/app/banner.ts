/** The top of the page: which runs these are, and how they went. */
import { plural } from "../../../base/text.ts";
import { isFailure, type ReportIndex } from "../model.ts";
import { button, el, withAttributes } from "../view/dom.ts";
import { dim, duration, tag, type Tone } from "../view/labels.ts";

export function verdictOf({ kind, specs, runs }: ReportIndex): [string, Tone] {
  const failed = specs.filter(({ statuses }) => statuses.some(isFailure)).length;
  const different = specs.filter(({ differs }) => differs).length;
  const isInterrupted = runs.some(({ status }) => status === "interrupted");
  const flaky = specs.filter(({ statuses }) => statuses.includes("flaky")).length;
  const troubles = [different && `${different} different`, failed && `${failed} failed`, flaky && `${flaky} flaky`]
    .filter(Boolean).join(", ");
  const all = plural(specs.length, "spec");
  if (isInterrupted) return [`Interrupted${troubles && `: ${troubles} of ${all}`}`, failed ? "bad" : "warn"];
  if (troubles) return [`${troubles} of ${all}`, failed ? "bad" : "warn"];
  if (!specs.length) return ["No specs", "plain"];
  if (kind !== "run") return [`${all} the same`, "good"];
  const skipped = specs.filter(({ statuses }) => statuses.includes("skipped")).length;
  return [`${specs.length - skipped} passed${skipped ? `, ${skipped} skipped` : ""}`, "good"];
}

const THEME_KEY = "tabspec-theme";

/** Also puts back the theme that was chosen last. */
export function themeButton(): HTMLElement {
  const root = document.documentElement;
  try {
    const kept = localStorage.getItem(THEME_KEY);
    if (kept === "light" || kept === "dark") root.dataset.theme = kept;
  } catch { /* A sandboxed frame has no storage. */ }
  const toggle = button("chip theme", "◐", () => {
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    try {
      localStorage.setItem(THEME_KEY, root.dataset.theme);
    } catch { /* Then it lasts until the page is left. */ }
  });
  return withAttributes(toggle, { "aria-label": "Switch between light and dark", title: "Light or dark" });
}

export function banner(index: ReportIndex): HTMLElement {
  const runs = index.runs.map(({ name, driver, versions, startedAt, durationMs, digest, shard }, i) => {
    const start = new Date(startedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const part = shard && `shard ${shard.index}/${shard.total}`;
    const words = [part, driver !== name && driver, versions.browser, start, duration(durationMs)].filter(Boolean);
    return el(
      "p",
      "",
      index.runs.length > 1 && el("span", `side-name side-${i}`, name),
      `${words.join(" · ")} · `,
      withAttributes(el("code", "", digest.slice(0, 19)), { title: digest }),
    );
  });
  return el(
    "header",
    "banner",
    el("h1", "", "tabspec ", dim(index.kind === "run" ? "report" : index.kind)),
    tag(...verdictOf(index)),
    index.damagedBlobs > 0 && tag(`${plural(index.damagedBlobs, "blob")} missing or damaged`, "warn"),
    el("div", "runs", runs),
    themeButton(),
  );
}
