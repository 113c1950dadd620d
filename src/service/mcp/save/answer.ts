/** What is said of a saved spec. It goes to a shell as well as to MCP, so it names no tool. */
import { isDeepStrictEqual } from "node:util";
import { clip, plural, quote } from "../../../base/text.ts";
import type { RefUse } from "../../../calls/core/ref_use.ts";
import type { SpecRecord } from "../../../evidence/record.ts";
import { MIN_SECRET_CHARS } from "../../../evidence/redaction/secrets.ts";
import { valueText } from "../replies.ts";
import type { History, RanScript } from "../tabs.ts";
import type { Draft } from "./draft.ts";
import { tookEffect } from "./failed.ts";

function listOf(numbers: number[]): string {
  return `${numbers.length === 1 ? "script" : "scripts"} ${numbers.join(", ")}`;
}

function asNotes(remarks: (string | false | undefined)[]): string[] {
  return remarks.flatMap((remark) => remark ? `Note: ${remark}` : []);
}

export function sourcesOf(chosen: RanScript[]): string {
  const failed = chosen.filter(({ status }) => status !== "passed").map(({ number }) => number);
  return listOf(chosen.map(({ number }) => number)) +
    (failed.length ? ` (of ${failed.join(", ")}, what took effect)` : "");
}

function variablesFor({ asked }: Draft, id: string): string[] {
  if (!asked.length) return [];
  const named = asked.map(({ name, field, kind }) =>
    kind === "declared" ? name : `${name} (the password typed${field ? ` into ${quote(clip(field, 40))}` : ""})`
  );
  const variables = asked.flatMap(({ name, kind }) => kind === "param" ? [] : `${name}=… `);
  const flags = asked.map(({ name, kind }) => kind === "param" ? `--param ${name}=…` : `--secret ${name}`);
  const path = /^[\w./-]+$/.test(id) ? id : `'${id.replaceAll("'", `'\\''`)}'`;
  return [
    `Set ${named.join(", ")} to run it: ${variables.join("")}tabspec run ${path} ${flags.join(" ")}`,
    ...asNotes([
      asked.some(({ kind }) => kind === "param") &&
      `A password under ${MIN_SECRET_CHARS} characters cannot be a secret, so it is a param`,
    ]),
  ];
}

export function notesOn(draft: Draft, id: string): string[] {
  const { lenders, tolerated, onTab, hasPressedPassword } = draft;
  return [
    ...variablesFor(draft, id),
    ...asNotes([
      lenders.length > 0 && `It also has the names that it needs from ${listOf(lenders)}`,
      tolerated.length > 0 &&
      `The statement that failed in ${listOf(tolerated)} had done part of its work, so it is kept inside try. Mend it`,
      !!onTab?.length && `It uses tabspec's tab fixture where Playwright has no plain equivalent: ${onTab.join(", ")}`,
      hasPressedPassword &&
      'It presses keys in a password field. If they spell the password, use fill with secret("NAME")',
    ]),
  ];
}

export function remarksOnTrial(spec: SpecRecord, last: RanScript, refs: RefUse[]): string[] {
  const hasValue = last.status === "passed" && valueText(spec.value) !== "nothing" && spec.value !== null;
  return asNotes([
    refs.length > 0 &&
    `It still has ${plural(refs.length, "use")} of refs, which it works out as it runs. They led to the same elements`,
    hasValue && !isDeepStrictEqual(spec.value, last.value) &&
    `It returned ${valueText(spec.value)}, where script ${last.number} returned ${valueText(last.value)}`,
    ...spec.notes,
  ]);
}

export function adviceFor({ scripts }: History, chosen: RanScript[]): string[] {
  const omitted = scripts.filter((script) =>
    script.number < chosen.at(-1)!.number && !chosen.includes(script) && script.calls.some(tookEffect)
  ).map(({ number }) => number);
  return [
    omitted.length
      ? `It may rely on what was done by ${listOf(omitted)}, which it leaves out.`
      : "The site may still hold what the scripts wrote, or the spec may rely on a pause or on a login that a clean tab lacks.",
    "Next: Mend the file, or reset the site's data, and run it. The tab and its scripts are as they were",
  ];
}
