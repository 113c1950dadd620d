export const MiB = 1024 * 1024;

/** How much a spec may bring. docs/reference/sandbox.md lists these for users. */
export const LIMITS = {
  /** A spec, or one file that it imports. */
  scriptBytes: 16 * MiB,
  /** One file that is read or uploaded. */
  fileBytes: 64 * MiB,
  /** One message from a script, and so one value or one call's arguments. */
  messageBytes: 96 * MiB,
  valueDepth: 500,
  /** A step's result is stored by digest above this. */
  inlineResultChars: 256 * 1024,
  /** Once a spec's steps hold this much, all but their small values are stored by digest too. */
  allInlineChars: 8 * MiB,
  smallValueChars: 256,
  displayChars: 16 * MiB,
  displayTextChars: MiB,
  /** For each of displays, console lines, page errors and dialogs. */
  lines: 10_000,
  /** The end of a script's output, for those who follow it: the service's 512,000, and some for redaction to take. */
  lastOutputChars: 600_000,
  lineChars: 16 * 1024,
  steps: 50_000,
  responses: 20_000,
  bodyBytes: 32 * MiB,
  /** All bodies of one spec. */
  allBodyBytes: 512 * MiB,
  /** One HAR file. A longer text does not fit in a JavaScript string. */
  recordingBytes: 500 * MiB,
  screenshotSide: 16_384,
} as const;

export function describeBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < MiB ? `${Math.round(bytes / 1024)} KiB` : `${Math.round(bytes / MiB * 10) / 10} MiB`;
}
