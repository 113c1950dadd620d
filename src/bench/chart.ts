/** A result as an SVG picture. */
import { clip, plural } from "../base/text.ts";
import { inertLine } from "../report/terminal.ts";
import type { BenchResult } from "./result.ts";
import { byOperation, describeHardware, describeMemory, describeMs, type Group } from "./wording.ts";

const WIDTH = 820;
const MARGIN = 20;
const ROW = 19;
const BAR = { x: 140, width: 370, height: 12 };
const COLUMNS = { median: 600, p95: 690, roundTrips: WIDTH - MARGIN };
/** Told apart with any kind of colour vision, on white and on black. */
const COLORS = ["#3d8fd1", "#e69f00", "#009e73", "#cc79a7", "#d55e00"];

// It paints its own background, since the page around it may not follow the same preference.
const STYLE = `
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.title { font-size: 16px; font-weight: 600 } .head { font-weight: 600 } .end { text-anchor: end }
.back { fill: #fff } .soft { fill: #59636e } .failed { fill: #cf222e } .rule { stroke: #d1d9e0 } .whisker { stroke: #59636e }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc } .back { fill: #0d1117 } .soft { fill: #9198a1 } .failed { fill: #ff7b72 }
  .rule { stroke: #3d444d } .whisker { stroke: #9198a1 }
}`;

function text(x: number, y: number, content: string, classes = ""): string {
  const escaped = inertLine(content).replace(/[<>&]/g, (char) => `&#${char.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}"${classes && ` class="${classes}"`}>${escaped}</text>`;
}

function block(x: number, y: number, width: number, backend: number): string {
  const color = COLORS[backend % COLORS.length];
  return `<rect x="${x}" y="${y - 10}" width="${width}" height="${BAR.height}" rx="2" fill="${color}"/>`;
}

function drawRow({ backend, timing }: Group["rows"][number], index: number, y: number, longestMs: number): string[] {
  const name = text(MARGIN, y, backend.id);
  if (!timing) return [name, text(BAR.x, y, "failed", "failed")];
  const length = (ms: number) => Math.max(1, Math.round(ms / longestMs * BAR.width) || 0);
  const [middle, tail] = [length(timing.medianMs), length(timing.p95Ms)];
  return [
    name,
    block(BAR.x, y, middle, index),
    `<path class="whisker" d="M${BAR.x + middle} ${y - 4}H${BAR.x + tail}m0 -4v8" fill="none"/>`,
    text(COLUMNS.median, y, describeMs(timing.medianMs), "end"),
    text(COLUMNS.p95, y, describeMs(timing.p95Ms), "end soft"),
    text(COLUMNS.roundTrips, y, plural(timing.roundTrips, "round trip"), "end soft"),
  ];
}

export function drawChart(result: BenchResult): string {
  let y = MARGIN + 14;
  const parts = [
    text(MARGIN, y, "tabspec bench", "title"),
    text(MARGIN, y += ROW, describeHardware(result.hardware), "soft"),
    text(
      MARGIN,
      y += ROW,
      "Bars are medians and whiskers reach p95. Shorter is faster. Each operation has its own scale.",
      "soft",
    ),
  ];
  y += ROW / 2;
  for (const [index, backend] of result.backends.entries()) {
    parts.push(
      block(MARGIN, y += ROW, BAR.height, index),
      text(MARGIN + 18, y, backend.id),
      text(BAR.x, y, `${backend.label} (${backend.version})`, "soft"),
      text(COLUMNS.roundTrips, y, `peak memory ${describeMemory(backend)}`, "end soft"),
    );
  }
  for (const { operation, rows, longestMs } of byOperation(result)) {
    parts.push(
      `<path class="rule" d="M${MARGIN} ${y += 12}H${WIDTH - MARGIN}"/>`,
      text(MARGIN, y += ROW, clip(operation, 70), "head"),
      text(COLUMNS.median, y, "median", "end soft"),
      text(COLUMNS.p95, y, "p95", "end soft"),
    );
    for (const [index, row] of rows.entries()) parts.push(...drawRow(row, index, y += ROW, longestMs));
  }
  const height = Math.ceil(y + MARGIN);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}">`,
    `<title>tabspec bench: times by operation and backend</title>`,
    `<style>${STYLE}</style>`,
    `<rect class="back" width="100%" height="100%"/>`,
    ...parts,
    "</svg>\n",
  ].join("\n");
}
