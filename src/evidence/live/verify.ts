/** The part of `verify` that is about live servers. */
import { asText } from "../../base/text.ts";
import type { StoredRun } from "../read_run.ts";
import { blobReader } from "../run_folder.ts";
import type { Asker } from "./asker.ts";
import { askAgain } from "./check.ts";
import { describeRequest, planLiveCheck } from "./plan.ts";

export interface LiveVerification {
  wasAsked: boolean;
  /** The distinct requests that can be asked again. */
  requestCount: number;
  origins: string[];
  changes: { request: string; what: string; spec: string }[];
  /** For each spec that did something which asking again cannot check, the first such thing. */
  gaps: { spec: string; why: string }[];
}

export async function verifyLive({ folder, record }: StoredRun, asker: Asker | undefined): Promise<LiveVerification> {
  const readBlob = blobReader(folder);
  const requests = new Map<string, string>();
  const found: Pick<LiveVerification, "changes" | "gaps"> = { changes: [], gaps: [] };
  for (const spec of record.specs) {
    const code = asker && spec.source && asText(await readBlob(spec.source.digest));
    const plan = planLiveCheck(spec, code);
    const gap = plan.gaps.find(({ kind }) => kind === "write") ?? plan.gaps[0];
    if (gap) found.gaps.push({ spec: spec.id, why: gap.why });
    for (const { index } of plan.questions) {
      const { method, url } = spec.responses[index]!;
      requests.set(`${method} ${url}`, new URL(url).origin);
    }
    for (const { recorded, difference } of asker ? await askAgain({ spec, plan, readBlob, code }, asker) : []) {
      if (difference) found.changes.push({ request: describeRequest(recorded), what: difference.what, spec: spec.id });
    }
  }
  return { wasAsked: !!asker, requestCount: requests.size, origins: [...new Set(requests.values())], ...found };
}
