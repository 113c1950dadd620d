import { clip } from "../base/text.ts";
import type { ResponseRecord, SpecRecord } from "../evidence/record.ts";
import { indent, inert, inertLine, type Paint } from "./terminal.ts";

const MESSAGE_LINES = 80;
const SNAPSHOT_LINES = 30;
const CLUES = 5;

export function firstLines(text: string, limit: number): string {
  const lines = text.split("\n");
  const rest = lines.length > limit ? [`… and ${lines.length - limit} more lines in run.json`] : [];
  return [...lines.slice(0, limit).map((line) => clip(line, 1000)), ...rest].join("\n");
}

function describeTrouble({ method, url, status, body, byBrowser }: ResponseRecord): string[] {
  const failure = "missing" in body && body.missing === "failed" ? body.reason : undefined;
  return !byBrowser && (status >= 400 || failure) ? [`${method} ${clip(url, 200)}: ${failure ?? status}`] : [];
}

/** All that is needed to repair a spec: where, what, and what the page had to say. */
export function describeFailure(spec: SpecRecord, pathInRun: (file: string) => string, paint: Paint): string {
  const { error } = spec;
  if (!error) return "";
  const section = (title: string, lines: string[]) =>
    lines.length
      ? `${paint("dim", `${title}:`)}\n${
        lines.slice(-CLUES).map((line) => `  - ${inertLine(clip(line, 300))}`).join("\n")
      }`
      : "";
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
      section("Page errors", spec.pageErrors.map(({ message }) => message)),
      section("Console errors", spec.console.filter(({ level }) => level === "error").map(({ text }) => text)),
      section("Failed requests", spec.responses.flatMap(describeTrouble)),
      section(
        "Dialogs",
        spec.dialogs.map(({ type, message, accepted }) =>
          `${type} ${JSON.stringify(message)}, ${accepted ? "accepted" : "dismissed"}`
        ),
      ),
      hasPage && paint("dim", `Page: ${inertLine(clip(error.url!, 200))}`),
      hasPage && error.ariaSnapshot && indent(inert(firstLines(error.ariaSnapshot, SNAPSHOT_LINES)), 2),
      hasPage && picture && paint("dim", `Screenshot: ${inertLine(pathInRun(picture))}`),
    ].filter(Boolean).join("\n"),
  ];
  return parts.filter(Boolean).join("\n\n");
}
