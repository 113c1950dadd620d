/** A result as text: a table with bars, and what a reader must know about it. */
import { plural } from "../base/text.ts";
import { indent, inert, inertLine, type Paint } from "../report/terminal.ts";
import type { Comparison } from "./baseline.ts";
import type { BenchResult } from "./result.ts";
import { byOperation, describeHardware, describeMemory, describeMs } from "./wording.ts";

const BAR_CELLS = 16;
/** What a click or a fill on a ready element may cost on cmux's socket. */
const INPUT_ROUND_TRIPS = 2;

function bar(share: number): string {
  const eighths = Math.max(1, Math.round(share * BAR_CELLS * 8) || 0);
  return "█".repeat(eighths >> 3) + (" ▏▎▍▌▋▊▉"[eighths % 8]!).trim();
}

/** @param sides For each column, `l` or `r`. The first row is the header. */
function align(rows: string[][], sides: string, paint: Paint): string[] {
  const cells = rows.map((row) => row.map(inertLine));
  const widths = [...sides].map((_, i) => Math.max(...cells.map((row) => row[i]?.length ?? 0)));
  return cells
    .map((row) => row.map((cell, i) => sides[i] === "l" ? cell.padEnd(widths[i]!) : cell.padStart(widths[i]!)))
    .map((row) => row.join("  ").trimEnd())
    .map((line, i) => i ? line : paint("bold", line));
}

function timingRows(result: BenchResult): string[][] {
  return byOperation(result).flatMap(({ operation, rows }) => {
    const longest = Math.max(...rows.map(({ timing }) => timing?.medianMs ?? 0));
    return rows.map(({ backend, timing }, i) => {
      const start = [i ? "" : operation, backend.id];
      if (!timing) return [...start, "failed"];
      const { medianMs, p95Ms, samples, roundTrips, standingRequests } = timing;
      const counts = [samples.length, roundTrips, standingRequests ?? ""].map(String);
      return [...start, describeMs(medianMs), describeMs(p95Ms), ...counts, bar(medianMs / longest)];
    });
  });
}

function inputCosts({ backends, timings }: BenchResult, paint: Paint): string[] {
  return backends.filter(({ kind }) => kind !== "browser").flatMap(({ id }) => {
    const costs = timings.filter(({ backend, operation }) => backend === id && ["click", "fill"].includes(operation))
      .map(({ operation, samples }) => ({ operation, most: Math.max(...samples.map(({ roundTrips }) => roundTrips)) }));
    if (!costs.length) return [];
    const isMet = costs.every(({ most }) => most <= INPUT_ROUND_TRIPS);
    const counts = costs.map(({ operation, most }) => `${operation} ${most}`).join(", ");
    const verdict = isMet ? paint("green", "met") : paint("yellow", "not met");
    return [`At most ${INPUT_ROUND_TRIPS} socket round trips on a ready element, on ${id}: ${verdict} (${counts})`];
  });
}

function verdicts({ compared, regressions, warnings }: Comparison, paint: Paint): string[] {
  return [
    ...warnings.map((warning) => `${paint("yellow", "Warning:")} ${inertLine(warning)}`),
    ...regressions.map(({ operation, backend, message }) =>
      `${paint("red", "Regression:")} ${inertLine(operation)} on ${backend}: ${message}`
    ),
    `${plural(regressions.length, "regression")} in ${plural(compared, "timing")} compared with the baseline`,
  ];
}

export function formatResult(result: BenchResult, comparison: Comparison | undefined, paint: Paint): string {
  const { backends, leftOut, failures, hardware } = result;
  const hasSocket = backends.some(({ kind }) => kind !== "browser");
  const header = ["Operation", "Backend", "Median", "p95", "Samples", "Round trips", hasSocket ? "Standing" : ""];
  const described = backends.map((each) => [each.id, describeMemory(each), `${each.label} (${each.version})`]);
  const sections = [
    align([header, ...timingRows(result)], "llrrrrrl", paint),
    [
      "Round trips are waits on the protocol, one after another; commands sent together count once.",
      ...hasSocket ? ["Standing requests only listen for the page's events, and are counted apart."] : [],
      "Bars show medians, scaled within each operation.",
    ].map((line) => paint("dim", line)),
    inputCosts(result, paint),
    align([["Backend", "Peak memory", "What it is"], ...described], "lrl", paint),
    [
      ...leftOut.map(({ name, reason }) => `Left out ${inertLine(`${name}: ${reason}`)}`),
      `Hardware: ${inertLine(describeHardware(hardware))}`,
    ],
    failures.map(({ operation, backend, message }) =>
      `${paint("red", "Failed:")} ${inertLine(operation)} on ${backend}\n${indent(inert(message), 2)}`
    ),
    comparison ? verdicts(comparison, paint) : [],
  ];
  return `${sections.filter((lines) => lines.length).map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
