/** All that is known of one spec, from one run or from two. */
import { clip, plural } from "../../../base/text.ts";
import { type Change, type Difference, type Side, type SpecDetail, statusOf } from "../model.ts";
import { activity } from "./activity.ts";
import { patchBlock } from "./code.ts";
import { columns } from "./columns.ts";
import { type Child, disclosure, el, paged, withAttributes } from "./dom.ts";
import { eventList, eventsByStep } from "./events.ts";
import { captioned, dim, duration, statusTag, tag } from "./labels.ts";
import * as parts from "./sections.ts";
import { picturePair, plainScreenshots } from "./visual.ts";

/** Shows the page at each step. It needs more than every page that has cards allows, so the page supplies it. */
export interface PageViewer {
  element: HTMLElement;
  show(step: number): void;
}

export type ViewerOf = (side: Side) => PageViewer | undefined;

function section(title: string, content: Child): Child {
  return !!content && withAttributes(el("section", "", el("h3", "", title), content), { "aria-label": title });
}

function overview({ spec }: Side): Child {
  const counts = [
    spec.file && [spec.file, spec.line].filter((part) => part !== undefined).join(":"),
    spec.attempts?.length && `attempt ${spec.attempts.length + 1}`,
    duration(spec.durationMs),
    plural(spec.steps.length, "step"),
    plural(spec.responses.length, "request"),
  ];
  return el(
    "p",
    "overview",
    statusTag(statusOf(spec)),
    spec.tags?.map((name) => tag(name)),
    spec.cached && withAttributes(tag("cached", "info"), { title: "Reused, with the times of the run that made it" }),
    spec.pageErrors.length > 0 && tag(plural(spec.pageErrors.length, "page error"), "warn"),
    dim(counts.filter(Boolean).join(" · ")),
  );
}

function changesSection({ changes }: Difference, sides: Side[]): Child {
  const render = (change: Change): HTMLElement => {
    const { title, patch, folded } = change;
    if (folded) return disclosure("", title, () => el("div", "changes", paged(folded, 20, render)));
    if (!patch) return el("p", "", title);
    return Object.assign(disclosure("", title, () => patchBlock(patch)), { open: change === changes[0] });
  };
  const legend = el(
    "p",
    "legend",
    sides.map(({ name }, i) => el("span", i ? "added" : "removed", i ? "+ " : "- ", name)),
  );
  return changes.length > 0 && [legend, el("div", "changes", paged(changes, 20, render))];
}

/** Screenshots that both sides took at the same step, and whose bytes differ. */
function screenshotPairs([left, right]: Side[]): Child {
  if (!left || !right) return undefined;
  const others = new Map(plainScreenshots(right.spec).map((shot) => [shot.step, shot]));
  const pairs = plainScreenshots(left.spec).flatMap((shot) => {
    const other = others.get(shot.step);
    return shot.step !== undefined && other && other.digest !== shot.digest ? [[shot, other] as const] : [];
  });
  return pairs.length > 0 && paged(pairs, 5, ([a, b]) =>
    captioned(
      `Step ${a.step}`,
      picturePair({ ...a, name: left.name, previews: left.previews }, {
        ...b,
        name: right.name,
        previews: right.previews,
      }),
    ));
}

function attemptsSection(side: Side, viewerOf?: ViewerOf): Child {
  const attempts = side.spec.attempts ?? [];
  return attempts.length > 0 && attempts.map((spec, i) => {
    const cause = spec.error && dim(clip(spec.error.message.split("\n", 1)[0]!, 200));
    const line = [
      `Attempt\u00a0${i + 1}`,
      statusTag(spec.status),
      cause,
      el("span", "aside", duration(spec.durationMs)),
    ];
    return disclosure("fold attempt", line, () => whatHappened([{ ...side, spec }], viewerOf));
  });
}

function whatHappened(given: Side[], viewerOf?: ViewerOf, difference?: Difference): Child {
  const viewers = given.map((side) => viewerOf?.(side));
  const sides = given.map((side, i) => ({ ...side, showPage: viewers[i]?.show }));
  const events = sides.map(eventsByStep);
  const each = (render: (side: Side) => Child) => columns(sides, render);
  const happened = activity(sides, events, difference?.step);
  return [
    section("Error", each(parts.errorSection)),
    section("Visual differences", each(parts.visualSection)),
    section("Page", columns(sides, (_, i) => viewers[i]?.element)),
    section("Earlier attempts", each((side) => attemptsSection(side, viewerOf))),
    section("Annotations", each(parts.annotationsSection)),
    section("Notes", each(parts.notesSection)),
    happened && withAttributes(el("section", "", happened), { "aria-label": "Steps" }),
    section("Outside any step", columns(sides, (_, i) => eventList(events[i]!.get(undefined)))),
    section("Screenshots that differ", screenshotPairs(sides)),
    section("Output", each(parts.outputSection)),
  ];
}

export function specCard({ id, sides, difference }: SpecDetail, viewerOf?: ViewerOf): HTMLElement {
  const hasOneSource = sides.every(({ spec }) => spec.source?.digest === sides[0]!.spec.source?.digest);
  const verdict = difference && tag(difference.summary, difference.verdict === "same" ? "good" : "warn");
  return el(
    "article",
    "card",
    el("header", "", withAttributes(el("h2", "", id), { tabindex: "-1" }), verdict),
    el("div", "sides", columns(sides, overview)),
    section("Differences", difference && changesSection(difference, sides)),
    whatHappened(sides, viewerOf, difference),
    section("Source", columns(hasOneSource ? sides.slice(0, 1) : sides, parts.sourceSection)),
    section("Reads", columns(sides, parts.readsSection)),
    section("Digests", columns(sides, (side, i) => parts.evidenceSection(side, sides[1 - i]))),
  );
}
