/** `--affected`: could a spec tell that its files or its servers' answers have changed? */
import { identify } from "../../base/digest.ts";
import type { Reply } from "../../tab/interception.ts";
import { inputFiles, type StaleFile } from "../file_evidence.ts";
import type { LiveAnswer } from "../live/check.ts";
import { describeRequest } from "../live/plan.ts";
import { type ResponseRecord, type SpecRecord, wasCutOff } from "../record.ts";
import { type Case, type Now, type Source, whyAffected } from "./judge.ts";
import { Texts } from "./texts.ts";

/** The folder that `--site` names. */
export interface ServedSite {
  pathOf(url: string): string | undefined;
  serve(url: string): Promise<Reply>;
}

export interface Changes {
  stale: StaleFile[];
  answers: LiveAnswer[];
}

function liveSource({ recorded, difference, askAt }: LiveAnswer): Source {
  const at = async (url: string): Promise<Now> => {
    const found = url === recorded.url ? difference : await askAt(url);
    if (!found) return "same";
    return found.part === "body"
      ? { body: found.fresh!.body, digest: found.fresh!.content.digest }
      : { why: found.message };
  };
  return { recorded, name: describeRequest(recorded), at };
}

function servedSource(recorded: ResponseRecord, site: ServedSite, stale: StaleFile[]): Source {
  const name = site.pathOf(recorded.url) ?? recorded.url;
  const at = async (url: string): Promise<Now> => {
    const change = stale.find(({ path }) => path === name)?.change;
    if (url === recorded.url && !change) return "same";
    const why = `${name} ${change ?? "has moved"}`;
    if (URL.parse(url)?.origin !== new URL(recorded.url).origin) return { why };
    const { status, headers, body } = await site.serve(url);
    const isAlike = status === 200 && recorded.status === 200 &&
      headers["content-type"] === recorded.headers["content-type"];
    if (!isAlike) return { why };
    const { digest } = identify(body);
    return "digest" in recorded.body && recorded.body.digest === digest ? "same" : { body, digest };
  };
  return { recorded, name, at };
}

/** Whether a file reached the spec in no other way than as the answer to a request. */
function isOnlyServed(spec: SpecRecord, path: string): boolean {
  return inputFiles(spec).every((file) => file.path !== path || file.use === "served") &&
    !spec.responses.some(({ url }) => url.startsWith("file:"));
}

export class Affected {
  readonly #texts = new Texts();

  constructor(readonly site: ServedSite | undefined) {}

  /** Why the spec must run, unless all that has changed is code that it never ran. */
  async why(subject: Omit<Case, "sources">, { stale, answers }: Changes): Promise<string | undefined> {
    const { site } = this;
    const { spec } = subject;
    const live = new Map(answers.map((answer) => [answer.recorded, answer]));
    const sources = spec.responses.flatMap((recorded) => {
      if (live.has(recorded)) return [liveSource(live.get(recorded)!)];
      const isServed = !wasCutOff(recorded) && site && spec.baseUrl && recorded.url.startsWith(spec.baseUrl) &&
        !recorded.answeredBy;
      return isServed ? [servedSource(recorded, site, stale)] : [];
    });
    const other = stale.find(({ path }) => !isOnlyServed(spec, path) || !sources.some(({ name }) => name === path));
    return other ? `${other.path} ${other.change}` : await whyAffected({ ...subject, sources }, this.#texts);
  }
}
