import { clip } from "../base/text.ts";
import type { SpecRecord } from "../evidence/record.ts";
import { eventLines, loadingLines } from "./meanwhile_text.ts";
import { indent, inert, inertLine, type Paint } from "./terminal.ts";

const MESSAGE_LINES = 80;
const SNAPSHOT_LINES = 30;

export function firstLines(text: string, limit: number): string {
  const lines = text.split("\n");
  const rest = lines.length > limit ? [`… and ${lines.length - limit} more lines in run.json`] : [];
  return [...lines.slice(0, limit).map((line) => clip(line, 1000)), ...rest].join("\n");
}

/** All that is needed to repair a spec: where, what, and what the page had to say. */
export function describeFailure(spec: SpecRecord, pathInRun: (file: string) => string, paint: Paint): string {
  const { error } = spec;
  if (!error) return "";
  const isPlain = error.name === "Error" || /^(Cannot |The s|expect[.(])/.test(error.message);
  const [headline, ...details] = inert(
    firstLines(isPlain ? error.message : `${error.name}: ${error.message}`, MESSAGE_LINES),
  ).split("\n");
  const places = [...error.file ? [`${error.file}:${error.line}:${error.column}`] : [], ...error.callers ?? []];
  const picture = spec.screenshots.find(({ onFailure }) => onFailure)?.file;
  const hasPage = error.url !== undefined && error.url !== "about:blank";

  const parts = [
    [paint("red", headline!), ...details].join("\n"),
    [...places.map((place) => paint("dim", `at ${inertLine(place)}`)), inert(error.codeFrame ?? "")].join("\n").trim(),
    [
      ...eventLines(spec),
      hasPage && paint("dim", `Page: ${inertLine(clip(error.url!, 200))}`),
      ...loadingLines(spec),
      hasPage && error.ariaSnapshot && indent(inert(firstLines(error.ariaSnapshot, SNAPSHOT_LINES)), 2),
      hasPage && picture && paint("dim", `Screenshot: ${inertLine(pathInRun(picture))}`),
    ].filter(Boolean).join("\n"),
  ];
  return parts.filter(Boolean).join("\n\n");
}
