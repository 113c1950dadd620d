/** What the writer hands to the page. Both sides import this file, so it holds no code of either. */
import type { RunRecord, SpecRecord, SpecStatus } from "../../evidence/record.ts";

/** The element that holds the `ReportIndex`, and the function that each chunk's script calls. */
export const INDEX_ELEMENT = "report-index";
export const CHUNK_CALLBACK = "tabspecChunk";
/** Beside `index.html`. */
export const DATA_FOLDER = "tabspec-data";
/** The page's Trusted Types policies: for the URL of a data file, the empty page of a state, and reading an icon's file. */
export const SCRIPT_POLICY = "chunks";
export const FRAME_POLICY = "states";
export const ICON_POLICY = "icons";
/** All that a page state may do. */
export const STATE_POLICY = "default-src 'none'; style-src 'unsafe-inline' data:; img-src data:; font-src data:; " +
  "base-uri 'none'; form-action 'none'";

export interface TextPreview {
  kind: "text";
  text: string;
  isCut: boolean;
  /** The name by which all of a text that is cut can be loaded. */
  whole?: string;
}

/** What can be shown of a blob. */
export type Preview =
  | TextPreview
  | { kind: "image"; url: string }
  | { kind: "binary"; hex: string; isCut: boolean }
  | { kind: "unavailable"; reason: string };

/** By digest. */
export type Previews = Record<string, Preview>;

/** One run's record of a spec. */
export interface Side {
  /** What to call the run, when there are two. */
  name: string;
  spec: SpecRecord;
  previews: Previews;
  /** Shows the page at a step, where that can be done. */
  showPage?(step: number): void;
}

export interface Change {
  title: string;
  /** Lines that begin with `-`, `+`, `@` or a space. */
  patch?: string;
  /** What the title sums up, shown on request. */
  folded?: Change[];
}

/** How two records of a spec compare. `unknown` is for evidence too damaged to tell. */
export interface Difference {
  verdict: "same" | "differs" | "unknown";
  summary: string;
  /** The first step that differs. */
  step?: number;
  changes: Change[];
}

export interface SpecDetail {
  id: string;
  /** A run that lacks the spec has no side. */
  sides: Side[];
  difference?: Difference;
}

/** To a reader, a pass that took a retry is a status of its own. */
export type Status = SpecStatus | "flaky";

/** A line of the list. */
export interface SpecSummary {
  id: string;
  /** For each run; null where it lacks the spec. */
  statuses: (Status | null)[];
  tags: string[];
  differs: boolean;
  cached: boolean;
  durationMs: number;
  /** The first line of each error, and how the sides differ. */
  remarks: string[];
  /** The other words of its errors, for search. */
  words?: string;
  pageErrors?: number;
  /** Its place in `ReportIndex.chunks`. */
  chunk: number;
}

export interface ReportIndex {
  kind: "run" | "diff" | "parity";
  runs: (Omit<RunRecord, "specs"> & { name: string })[];
  specs: SpecSummary[];
  /** File names within `DATA_FOLDER`. */
  chunks: string[];
  damagedBlobs: number;
  /** The data file with the code that names a picked element, if any spec has page states. */
  picker?: string;
}

/** The details of some specs, which share previews because they share a site. Both lists go by run. */
export interface Chunk {
  specs: { id: string; records: (SpecRecord | null)[]; difference?: Difference }[];
  previews: Previews[];
}

/** The data file that has, in base64, a blob that page states need. */
export function blobFileName(digest: string): string {
  return `${digest.slice(-32)}.js`;
}

export function statusOf({ status, flaky }: SpecRecord): Status {
  return flaky && status === "passed" ? "flaky" : status;
}

export function isFailure(status: Status | null): boolean {
  return status === "failed" || status === "timedOut";
}
