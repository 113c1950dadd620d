/** `toHaveScreenshot`. */
import { basename } from "node:path";
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { OutOfTime, Progress } from "../../base/progress.ts";
import { decodeText, plural, quote } from "../../base/text.ts";
import type { ComparisonRecord } from "../../evidence/record.ts";
import { BASELINE_WRITTEN } from "../../protocol/expect.ts";
import { capture, type Picture, toPicture } from "../../tab/capture.ts";
import { comparePictures, type Comparison, type Tolerance } from "../../tab/comparison.ts";
import { onTab } from "../core/call.ts";
import { explainFailure } from "../core/failure.ts";
import { readFile } from "../core/files.ts";
import { options } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { PICTURE_OPTIONS, toFraming } from "../core/shared/picture_options.ts";
import { type Baseline, baselineFor, readBaseline, writeBaseline } from "./baselines.ts";
import { announce, ASSERTS, type Matcher, VERB } from "./matcher.ts";

const PAUSES_MS = [100, 250, 500, 1000];
const PNG_START = [0x89, 0x50, 0x4e, 0x47];
const PNG_END = [0xae, 0x42, 0x60, 0x82];
export const UPDATE = "run with --update-snapshots";

const share = z.number().min(0).max(1).optional();
export const names = z.union([z.string(), z.array(z.string()).min(1)], "expected a string or a list of strings")
  .optional();
export const TOLERANCE = {
  threshold: share,
  maxDiffPixels: z.number().nonnegative().optional(),
  maxDiffPixelRatio: share,
};
const screenshotOptions = options({ ...PICTURE_OPTIONS, ...TOLERANCE, stylePath: names });
type Options = z.output<typeof screenshotOptions>;

interface Sighting {
  actual: Picture;
  /** With the baseline, if there is one. */
  comparison?: Comparison;
  verdict: "holds" | "stable" | "changing";
}

export function isWholePng(bytes: Uint8Array): boolean {
  return bytes.length > 32 && PNG_START.every((byte, i) => bytes[i] === byte) &&
    PNG_END.every((byte, i) => bytes.at(i - PNG_END.length) === byte);
}

/** Takes pictures until the assertion holds, two in a row are alike, or time is up. */
async function watch(scope: OnTab, given: Options, isNot: boolean, expected?: Picture): Promise<Sighting> {
  const { tab, progress, actionTimeoutMs } = scope;
  const { threshold, maxDiffPixels, maxDiffPixelRatio } = scope.baselines.tolerance;
  const tolerance: Tolerance = {
    threshold: given.threshold ?? threshold,
    maxDiffPixels: given.maxDiffPixels ?? maxDiffPixels,
    maxDiffPixelRatio: given.maxDiffPixelRatio ?? maxDiffPixelRatio,
  };
  const styles = [];
  for (const path of [given.stylePath ?? []].flat()) styles.push(decodeText(await readFile(scope, path, "read")));
  const { subject, framing } = toFraming(scope, { ...scope.target, strict: true }, {
    ...given,
    animations: given.animations ?? "disabled",
    scale: given.scale ?? "css",
    style: styles.join("\n"),
  });

  const within = async <T>(ms: number, work: (limited: Progress) => Promise<T>) => {
    using limited = new Progress(progress.signal, ms || undefined);
    return await limited.race(work(limited)).catch(async (error) => {
      if (!(error instanceof OutOfTime) || progress.signal.aborted) throw error;
      throw await explainFailure(`${VERB} ${scope.label}`.trim(), error, limited, tab);
    });
  };
  const limitMs = given.timeout ?? given.timeoutMs ?? actionTimeoutMs;
  const deadline = performance.now() + (limitMs || Infinity);
  progress.obstacle = { reason: "no two pictures in a row were alike" };
  if (typeof subject !== "string") await within(limitMs, (limited) => tab.elements.on(limited, subject, "reveal"));

  await tab.overlays.clear(progress);

  for (let count = 0, previous: Picture | undefined;; count++) {
    // A picture that has been begun is seen through, so that a failure has one to show.
    const shotMs = limitMs && Math.max(limitMs, actionTimeoutMs);
    const actual = await within(
      shotMs,
      (limited) => capture(tab, limited, subject, { ...framing, enclosesElement: scope.baselines.areTeams }),
    );
    const comparison = expected && await comparePictures(expected, actual, tolerance);
    if (comparison && comparison.isSame !== isNot) return { actual, comparison, verdict: "holds" };
    if (previous) {
      if ((await comparePictures(previous, actual, tolerance)).isSame) return { actual, comparison, verdict: "stable" };
      if (performance.now() >= deadline) return { actual, comparison, verdict: "changing" };
    }
    previous = actual;
    await progress.sleep(Math.max(0, Math.min(PAUSES_MS[count] ?? PAUSES_MS.at(-1)!, deadline - performance.now())));
  }
}

function describeDifference(expected: Picture, { actual, comparison }: Sighting): string {
  const size = ({ width, height }: Picture) => `${width} × ${height}`;
  if (size(expected) !== size(actual)) return `the picture is ${size(actual)}, and its baseline ${size(expected)}`;
  const count = comparison!.differentPixels;
  const percent = Number((100 * count / (actual.width * actual.height)).toPrecision(2));
  return `it differs from its baseline in ${plural(count, "pixel")} (${percent}%)`;
}

async function compare(scope: OnTab, baseline: Baseline, given: Options, isNot: boolean): Promise<void> {
  const { recorder, workspace, baselines, step } = scope;
  const details = announce(scope, "toHaveScreenshot", isNot);
  const { name, path } = baseline;
  const mayWrite = !isNot && baselines.onMissing !== "fail";
  const mayReplace = mayWrite && baselines.update;

  // The input is the baseline as the call leaves it, so that a run which wrote one can still be verified.
  let bytes = await readBaseline(scope, baseline);
  using noting = new DisposableStack();
  noting.defer(() => recorder.noteFile("baseline", path, bytes));
  const expected = bytes && isWholePng(bytes) ? toPicture(bytes) : undefined;
  if (bytes && !expected && !mayReplace) {
    throw new TabspecError(`its baseline ${quote(path)} is not a whole PNG file`, {
      next: `Restore it, as with git lfs pull, or ${UPDATE}`,
    });
  }

  const sighting = await watch(scope, given, isNot, expected);
  const { actual, comparison, verdict } = sighting;
  const note = (outcome: ComparisonRecord["outcome"], diff?: Picture) =>
    recorder.noteComparison(
      { step, name, baseline: path, outcome, differentPixels: comparison?.differentPixels },
      { expected, actual, diff },
    );
  if (verdict === "holds") return note(isNot ? "different" : "same");

  const diff = comparison?.isSame ? undefined : await comparison?.drawDiff?.();
  if (verdict === "stable" && (mayReplace || (mayWrite && !bytes))) {
    await writeBaseline(scope, baseline, actual.png);
    bytes = actual.png;
    note("written", diff);
    if (baselines.onMissing === "write") return recorder.note(`Wrote the baseline ${path}`);
    details.push(`Written: ${workspace.absolute(path)}`);
    const next = "Look at the picture. If it is right, commit it and run again";
    const error = new TabspecError("there was no baseline, so this picture was written as one", { next });
    throw Object.assign(error, { name: BASELINE_WRITTEN });
  }

  note(!comparison ? "missing" : comparison.isSame ? "same" : "different", diff);
  const keep = (picture: Picture, role: string) => {
    const stem = basename(name, ".png").replace(/[^\p{L}\p{N}]+/gu, "-").slice(-40).toWellFormed();
    return recorder.noteScreenshot(picture, recorder.nextScreenshotName(`${stem}-${role}`), { step });
  };
  const files = {
    expected: workspace.absolute(path),
    actual: await keep(actual, "actual"),
    ...diff && { diff: await keep(diff, "diff") },
  };
  details.push(`Expected: ${files.expected}${bytes ? "" : " (missing)"}`, `Actual:   ${files.actual}`);
  if (files.diff) details.push(`Diff:     ${files.diff}`);
  const attachments = Object.entries(files).filter(([role]) => bytes || role !== "expected")
    .map(([role, path]) => ({ name: `${basename(name, ".png")}-${role}.png`, contentType: "image/png", path }));
  scope.notes.matcherResult = () =>
    Promise.resolve({ name: "toHaveScreenshot", pass: isNot, ...files, attachments, log: scope.progress.lines });
  if (verdict === "changing" && !isNot) {
    throw new TabspecError("the page kept changing: no two pictures in a row were alike", {
      next: "Cover what moves with { mask }, or wait until it has stopped",
    });
  }
  if (!expected) {
    throw new TabspecError(
      `there is no baseline, and none is written ${
        isNot ? "for .not" : baselines.areTeams ? 'with updateSnapshots: "none"' : "while CI is set"
      }`,
      {
        next: isNot
          ? "Make it with toHaveScreenshot() under the same name"
          : `On ${Deno.build.os} with the ${scope.browser.backend.name} driver, ${UPDATE}, and commit the file`,
      },
    );
  }
  if (isNot) throw new TabspecError("the picture is the same as its baseline");
  throw new TabspecError(describeDifference(expected, sighting), { next: `If the change is meant, ${UPDATE}` });
}

export const toHaveScreenshot: Matcher = (_, isNot) =>
  onTab({
    ...ASSERTS,
    isLong: true,
    // A timeout under "options" would cut the call off before it had kept its pictures.
    parameters: { name: names, screenshotOptions },
    rearrange: (args) => typeof args[0] === "object" && !Array.isArray(args[0]) ? [undefined, ...args] : args,
    run: (scope, { name, screenshotOptions }) => compare(scope, baselineFor(scope, name), screenshotOptions, isNot),
  });
