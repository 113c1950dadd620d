/** Records for tests, with only what a test cares about spelled out. */
import { type ResponseRecord, RUN_FORMAT, type RunRecord, type SpecRecord, statusOfRun } from "./record.ts";

export const SOME_DIGEST = `sha256:${"0".repeat(64)}`;

export function specRecord(id: string, fields: Partial<SpecRecord> = {}): SpecRecord {
  return {
    id,
    status: "passed",
    cached: false,
    durationMs: 250,
    value: { $type: "undefined" },
    displays: [],
    steps: [],
    responses: [],
    screenshots: [],
    console: [],
    pageErrors: [],
    dialogs: [],
    downloads: [],
    reads: [],
    files: [],
    writes: [],
    unrecorded: [],
    context: { placeholders: {}, params: {}, settings: {} },
    digests: { inputs: SOME_DIGEST, steps: SOME_DIGEST, network: SOME_DIGEST },
    notes: [],
    ...fields,
  };
}

export function failedRecord(id: string, message: string, fields: Partial<SpecRecord> = {}): SpecRecord {
  return specRecord(id, { status: "failed", ...fields, error: { name: "Error", message, ...fields.error } });
}

/** A spec that passed after failing with each of `messages`. */
export function flakyRecord(id: string, ...messages: string[]): SpecRecord {
  return specRecord(id, { flaky: true, attempts: messages.map((message) => failedRecord(id, message)) });
}

export function responseRecord(url: string, fields: Partial<ResponseRecord> = {}): ResponseRecord {
  return {
    method: "GET",
    url,
    type: "fetch",
    status: 200,
    statusText: "OK",
    headers: {},
    requestHeaders: {},
    body: { digest: SOME_DIGEST, size: 0 },
    ...fields,
  };
}

export function runRecord(specs: SpecRecord[], fields: Partial<RunRecord> = {}): RunRecord {
  return {
    format: RUN_FORMAT,
    driver: "headless",
    status: statusOfRun(specs),
    digest: SOME_DIGEST,
    startedAt: "2026-01-02T03:04:05.000Z",
    durationMs: 1500,
    versions: { tabspec: "0.1.0" },
    specs,
    ...fields,
  };
}
