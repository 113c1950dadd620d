/** A run's use of `--record`. */
import type { SpecRecord } from "../evidence/record.ts";
import { HIDDEN } from "../evidence/redaction/placeholders.ts";
import { blobReader, type RunFolder } from "../evidence/run_folder.ts";
import { saveRecording } from "../network/har/recordings.ts";
import { ignoredIn } from "../spec/open_browser.ts";
import type { Settings } from "../config/settings.ts";

/** A served site has a new port each time, so recordings give it this one. */
const SITE_URL = "http://127.0.0.1:65000/";
/** How long after a spec's end its recording may be written. */
const SLACK_MS = 60_000;

/** Without their values, a recording could not be cleared of them. */
function hasHiddenCredentials({ responses }: SpecRecord): boolean {
  return responses.some(({ headers, requestHeaders, answeredBy }) =>
    !answeredBy && [headers, requestHeaders].flatMap(Object.values).some((value) => value.includes(HIDDEN))
  );
}

/** Parameters that hold the time at which they were sent, to get past caches. A replay could never match them. */
function clockParams({ responses, durationMs }: SpecRecord): string[] {
  const isNow = (value: string) =>
    /^\d{10}(\d{3})?$/.test(value) && Math.abs(Date.now() - Number(value.padEnd(13, "0"))) < durationMs + SLACK_MS;
  const params = responses.flatMap(({ url }) => [...URL.parse(url)?.searchParams ?? []]);
  const steady = new Set(params.filter(([, value]) => !isNow(value)).map(([name]) => name));
  return params.map(([name]) => name).filter((name) => !steady.has(name));
}

/** Made from the record, so it is redacted as that is, and a cached spec has one too. */
export async function recordSpec(spec: SpecRecord, settings: Settings, folder: RunFolder): Promise<void> {
  if (!settings.record || !spec.steps.length || spec.repeat || spec.status === "interrupted") return;
  if (spec.cached && hasHiddenCredentials(spec)) {
    spec.notes.push("No recording was written: its credentials are not cached, so record it without --cache");
    return;
  }
  await folder.flush();
  const baseUrl = settings.site
    ? SITE_URL
    : settings.baseUrl && new URL(new URL(settings.baseUrl).pathname, new URL(settings.baseUrl).origin).href;
  const { params, fields } = ignoredIn(settings);
  const remark = await saveRecording(settings.record, spec, {
    baseUrl,
    ignored: { params: [...new Set([...params, ...clockParams(spec)])], fields },
    keepsTokens: !settings.redact,
    readBlob: blobReader(folder.path),
  });
  if (remark) spec.notes.push(remark);
}
