/** Notices that a live server has new code for a spec, for `--watch` with `--cache`. The cache then decides what runs. */
import { asText } from "../base/text.ts";
import { askerFor } from "../config/live_asker.ts";
import type { Settings } from "../config/settings.ts";
import { pageLinks } from "../evidence/affected/page_links.ts";
import type { Asker } from "../evidence/live/asker.ts";
import { describeRequest, planLiveCheck } from "../evidence/live/plan.ts";
import { fileOf, type ResponseRecord, type SpecRecord } from "../evidence/record.ts";
import { serverInputsStamp } from "./web_server/mod.ts";

const MIN_PAUSE_MS = 500;
/** So that watching takes a small share of a server's time. */
const PAUSE_PER_LOOK = 4;

type Watched = Pick<ResponseRecord, "url" | "type" | "requestHeaders">;

/** Of a page only the scripts that it names count, since the rest may differ every time. */
async function sightOf({ url, type, requestHeaders: { accept = "*/*" } }: Watched, asker: Asker): Promise<string> {
  const answer = await asker.ask({ method: "GET", url, type, headers: { accept } });
  if (typeof answer === "string") return "";
  const content = type === "document"
    ? pageLinks(asText(answer.body) ?? "", url).map((link) => link.url)
    : answer.content.digest;
  return `${answer.status} ${content}`;
}

export class ServerWatcher {
  /** By spec file and URL. */
  readonly #watched = new Map<string, Map<string, Watched>>();
  /** By URL, what the last look found. */
  readonly #seen = new Map<string, string>();
  readonly #dependOnInputs = new Set<string>();
  #inputs: string | undefined;
  #nextLook = 0;

  /** Takes the specs of a round that has just ended. */
  async remember(specs: SpecRecord[], settings: Settings, signal: AbortSignal): Promise<void> {
    if (!settings.cache) return;
    const asker = askerFor(settings, signal);
    for (const [file, ofFile] of Map.groupBy(specs, fileOf)) {
      const plans = ofFile.map((spec) => ({ spec, ...planLiveCheck(spec) }));
      const code = plans.flatMap(({ spec, questions }) => questions.map(({ index }) => spec.responses[index]!))
        .filter(({ type }) => ["document", "script", "stylesheet"].includes(type));
      this.#watched.set(file, new Map(code.map((response) => [response.url, response])));
      if (plans.some(({ gaps }) => gaps.length)) this.#dependOnInputs.add(file);
      await Promise.all(
        code.filter(({ url }) => !this.#seen.has(url)).map(async (each) => {
          // It may have been edited while the spec ran.
          const { url, type, status, body } = each;
          const isFresh = type !== "document" && status === 200 && !ofFile.some(({ cached }) => cached);
          this.#seen.set(url, isFresh && "digest" in body ? `${status} ${body.digest}` : await sightOf(each, asker));
        }),
      );
    }
  }

  /** By spec file, what has changed since the last look. */
  async changes(settings: Settings, signal: AbortSignal): Promise<Map<string, string>> {
    const changes = new Map<string, string>();
    const began = performance.now();
    if (!settings.cache || began < this.#nextLook) return changes;
    const inputs = await serverInputsStamp(settings);
    if (inputs !== (this.#inputs ?? inputs)) {
      for (const file of this.#dependOnInputs) changes.set(file, "a file of serverInputs has changed");
    }
    this.#inputs = inputs;

    const asker = askerFor(settings, signal);
    const all = new Map([...this.#watched.values()].flatMap((watched) => [...watched]));
    const changed = new Set<string>();
    await Promise.all([...all].map(async ([url, watched]) => {
      const sight = await sightOf(watched, asker);
      // A server that is starting again has nothing new yet.
      if (!sight) return;
      if (sight !== this.#seen.get(url)) changed.add(url);
      this.#seen.set(url, sight);
    }));
    for (const [file, watched] of this.#watched) {
      const url = [...watched.keys()].find((url) => changed.has(url));
      if (url) changes.set(file, `${describeRequest({ method: "GET", url })} has changed`);
    }
    this.#nextLook = performance.now() + Math.max(MIN_PAUSE_MS, PAUSE_PER_LOOK * (performance.now() - began));
    return changes;
  }
}
