import { type SpecRecord, wasCutOff } from "../record.ts";
import type { MeanwhileRecord } from "./schema.ts";
import { Tally } from "./tally.ts";

/** What happened beside a spec. For a record of an earlier release, it is as much as its lists tell. */
export function meanwhileOf(spec: SpecRecord): MeanwhileRecord {
  if (spec.meanwhile) return spec.meanwhile;
  const tally = new Tally();
  for (const { message } of spec.pageErrors) tally.add({ kind: "pageError", text: message });
  for (const { level, text } of spec.console) if (level === "error") tally.add({ kind: "consoleError", text });
  for (const response of spec.responses) {
    const { method, url, status, body, byBrowser, answeredBy } = response;
    const hasBroken = "missing" in body && body.missing === "failed" && answeredBy !== "route" && !wasCutOff(response);
    const outcome = status >= 400 ? `${status}` : hasBroken && body.reason;
    if (outcome && !byBrowser) tally.add({ kind: "request", type: method, url, outcome });
  }
  for (const { type, message, accepted } of spec.dialogs) {
    tally.add({ kind: "dialog", type, text: message, outcome: accepted ? "accepted" : "dismissed" });
  }
  for (const { filename } of spec.downloads) tally.add({ kind: "download", text: filename });
  return tally.sum();
}
