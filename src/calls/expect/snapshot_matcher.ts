/** `toMatchSnapshot`: a text or a file's bytes, held against a baseline. */
import { Buffer } from "node:buffer";
import { extname } from "node:path";
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { asText, plural, quote } from "../../base/text.ts";
import { BASELINE_WRITTEN } from "../../protocol/expect.ts";
import { comparePictures, type Tolerance } from "../../tab/comparison.ts";
import { type Call, type Calls, onSpec } from "../core/call.ts";
import { checkWritable } from "../core/files.ts";
import type { CallScope } from "../core/scope.ts";
import { baselineFor, readBaseline, writeBaseline } from "./baselines.ts";
import { ASSERTS, show, VERB } from "./matcher.ts";
import { isWholePng, names, TOLERANCE, UPDATE } from "./screenshot_matcher.ts";

const JPEG_OR_WEBP = /^(ffd8ff|52494646.{8}57454250)/;

function isPicture(bytes: Uint8Array): boolean {
  return isWholePng(bytes) || JPEG_OR_WEBP.test(bytes.subarray(0, 12).toHex());
}

/** Undefined if there is none. */
async function differenceOf(
  expected: Uint8Array,
  actual: Uint8Array,
  tolerance: Tolerance,
): Promise<string | undefined> {
  if (Buffer.compare(expected, actual) === 0) return undefined;
  if (isPicture(expected) && isPicture(actual)) {
    const { isSame, differentPixels } = await comparePictures({ png: expected }, { png: actual }, tolerance);
    return isSame ? undefined : `it differs from its baseline in ${plural(differentPixels, "pixel")}`;
  }
  // A checkout may have changed the line ends.
  const [then, now] = [expected, actual].map((bytes) => asText(bytes)?.split(/\r?\n/));
  if (!then || !now) return "its bytes differ from its baseline's";
  const line = (then.length > now.length ? then : now).findIndex((_, i) => then[i] !== now[i]);
  if (line >= 0) {
    return `line ${line + 1} differs from its baseline\nExpected: ${show(then[line])}\nReceived: ${show(now[line])}`;
  }
}

function matchingSnapshot(isNot: boolean): Call<CallScope> {
  const subject = z.union([z.string(), z.instanceof(Uint8Array)], "expected a string or a Buffer");
  return onSpec({
    ...ASSERTS,
    isLong: true,
    needsAwait: "never",
    // A picture's bytes vary more than its looks.
    conceal: (recorded) => (recorded as { $type?: string } | null)?.$type === "bytes" ? "(bytes)" : recorded,
    parameters: { subject, name: names, tolerance: z.strictObject({ ...TOLERANCE, name: names }).prefault({}) },
    rearrange: ([subject, ...rest]) => [subject, ...rest[0]?.constructor === Object ? [undefined] : [], ...rest],
    async run(scope, { subject, name, tolerance }) {
      const { notes, label, baselines, recorder, workspace } = scope;
      const title = `expect(…).${isNot ? "not." : ""}toMatchSnapshot() failed`;
      notes.reword = (message) => message.replace(`Cannot ${VERB} ${label}`.trim(), title);
      const actual = typeof subject === "string" ? new TextEncoder().encode(subject) : subject;
      const given = name ?? tolerance.name;
      const unnamed = typeof subject === "string" ? ".txt" : isWholePng(actual) ? ".png" : ".dat";
      const baseline = baselineFor(scope, given, given === undefined ? unnamed : extname([given].flat().at(-1)!));
      const expected = await readBaseline(scope, baseline);
      const difference = expected && await differenceOf(expected, actual, { ...baselines.tolerance, ...tolerance });
      const writes = !isNot && (expected ? baselines.update && !!difference : baselines.onMissing !== "fail");
      if (writes) checkWritable(workspace, baseline.path);
      if (writes) await writeBaseline(scope, baseline, recorder.redactor.body(actual));
      recorder.noteFile("baseline", baseline.path, writes ? recorder.redactor.body(actual) : expected);
      if (writes && baselines.onMissing === "write") return recorder.note(`Wrote the baseline ${baseline.path}`);
      if (writes) {
        const error = new TabspecError(`there was no baseline, so ${quote(baseline.path)} was written`, {
          next: "Look at it. If it is right, commit it and run again",
        });
        throw Object.assign(error, { name: BASELINE_WRITTEN });
      }
      if (!expected) {
        throw new TabspecError(`there is no baseline ${quote(baseline.path)}`, { next: `To write it, ${UPDATE}` });
      }
      if (isNot && !difference) throw new TabspecError("it is the same as its baseline");
      if (!isNot && difference) throw new TabspecError(difference, { next: `If the change is meant, ${UPDATE}` });
    },
  });
}

export const SNAPSHOT_CALLS: Calls<CallScope> = {
  "expect.toMatchSnapshot": matchingSnapshot(false),
  "expect.not.toMatchSnapshot": matchingSnapshot(true),
};
