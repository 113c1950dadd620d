/** Two pictures, compared by eye. */
import type { ComparisonRecord, SpecRecord } from "../../../evidence/record.ts";
import type { Previews } from "../model.ts";
import { blobView, image, previewOf } from "./blobs.ts";
import { button, type Child, el, withAttributes } from "./dom.ts";
import { captioned, dim, tag } from "./labels.ts";

export interface Picture {
  name: string;
  digest: string;
  width: number;
  height: number;
  previews: Previews;
}

const OUTCOMES: Record<ComparisonRecord["outcome"], string> = {
  same: "matches",
  different: "differs",
  missing: "no baseline",
  written: "baseline written",
};

/** Its step knows best: under `.not`, a difference is what was wanted. */
export function hasFailed({ step, outcome }: ComparisonRecord, { steps }: SpecRecord): boolean {
  const made = step === undefined ? undefined : steps[step];
  return made ? made.error !== undefined : outcome === "different" || outcome === "missing";
}

/** Without those that are shown with the error or in a comparison. */
export function plainScreenshots({ screenshots, comparisons = [], error }: SpecRecord): SpecRecord["screenshots"] {
  const compared = new Set(
    comparisons.flatMap(({ step, actual, diff }) => [actual, diff].map((each) => `${step} ${each?.digest}`)),
  );
  return screenshots.filter(({ step, digest, onFailure }) =>
    !compared.has(`${step} ${digest}`) && !(onFailure && digest === error?.screenshot)
  );
}

function describe({ name, width, height }: Picture): string {
  return `${name}, ${width} × ${height}`;
}

function still(picture: Picture): Child {
  return captioned(describe(picture), blobView(picture.previews, picture.digest, picture.name));
}

/** `left` lies over `right`, up to a line that moves. Both keep one scale, also when their sizes differ. */
function slider(left: Picture, right: Picture): Child {
  const [width, height] = [Math.max(left.width, right.width), Math.max(left.height, right.height)];
  const layers = [right, left].map((picture) => {
    const preview = previewOf(picture.previews, picture.digest);
    if (preview.kind !== "image") return undefined;
    const shown = image(preview.url, picture.name);
    shown.style.width = `${picture.width / width * 100}%`;
    return el("div", picture === left ? "layer over" : "layer", shown);
  });
  if (!layers.every(Boolean)) return el("div", "pair", still(left), still(right));

  const range = withAttributes(el("input"), { type: "range", "aria-label": `${left.name} against ${right.name}` });
  const stage = el("div", "stage", layers, range, el("div", "divider"));
  stage.style.aspectRatio = `${width} / ${height}`;
  range.addEventListener("input", () => stage.style.setProperty("--split", `${range.value}%`));
  const whole = el(
    "div",
    "slider",
    el("div", "caption", el("span", "", describe(left)), el("span", "", describe(right))),
    stage,
  );
  whole.style.maxWidth = `${Math.min(Math.max(width, 320), 880)}px`;
  return whole;
}

export function picturePair(left: Picture, right: Picture, diff?: Picture): HTMLElement {
  const modes: [string, () => Child][] = [
    ["Slider", () => slider(left, right)],
    ["Side by side", () => el("div", "pair", still(left), still(right))],
  ];
  if (diff) modes.push(["Difference", () => el("div", "pair single", still(diff))]);
  const shown = el("div");
  const buttons = modes.map(([name], i) => button("chip", name, () => choose(i)));
  const choose = (chosen: number) => {
    buttons.forEach((each, i) => each.ariaPressed = `${i === chosen}`);
    shown.replaceChildren(el("div", "", modes[chosen]![1]()));
  };
  choose(0);
  return el("div", "visual", el("div", "chips", buttons), shown);
}

export function comparisonLine(comparison: ComparisonRecord, spec: SpecRecord): Child {
  const { name, outcome, differentPixels, baseline } = comparison;
  const tone = hasFailed(comparison, spec) ? "bad" : outcome === "written" ? "info" : "good";
  const pixels = differentPixels ? `${differentPixels.toLocaleString("en")} px · ` : "";
  return [el("span", "text", name, " ", dim(pixels, baseline)), tag(OUTCOMES[outcome], tone)];
}

export function comparisonView({ expected, actual, diff, outcome }: ComparisonRecord, previews: Previews): Child {
  const now = { ...actual, name: "Actual", previews };
  if (!expected || (outcome !== "different" && expected.digest === actual.digest)) return still(now);
  return picturePair(
    { ...expected, name: "Expected", previews },
    now,
    diff && { ...diff, name: "Difference", previews },
  );
}
