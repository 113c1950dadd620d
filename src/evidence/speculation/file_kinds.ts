/** Files that are not worth reading early: their readers may convert them, or they are not text. */
import { asText } from "../../base/text.ts";

const BY_NAME: [RegExp, string][] = [
  [/\.ipynb$/i, "a notebook"],
  [/\.svgz?$/i, "an SVG image"],
  [/\.(mp4|m4v|mov|mkv|webm|avi|wmv|mpe?g|ogv|flv)$/i, "a video"],
  [/\.(cpuprofile|heapprofile|heapsnapshot|prof|pprof|sample\.txt)$/i, "a profile"],
  [/\.(docx?|xlsx?|xlsm|pptx?|od[tsp]|rtf|epub|pages|numbers)$/i, "an office document"],
];

const BY_START: [RegExp, string][] = [
  [/^(\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF.{4}WEBP)/s, "an image"],
  [/^%PDF-/, "a PDF"],
  [/^SQLite format 3/, "an SQLite database"],
];

export function kindByName(path: string): string | undefined {
  return BY_NAME.find(([pattern]) => pattern.test(path))?.[1];
}

export function kindByContent(bytes: Uint8Array): string | undefined {
  const start = String.fromCharCode(...bytes.subarray(0, 16));
  const known = BY_START.find(([pattern]) => pattern.test(start))?.[1];
  return known ?? (asText(bytes) === undefined ? "binary data" : undefined);
}
