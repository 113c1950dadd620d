/** What live servers mean for reuse: what can be asked again is, and the rest is taken on the word of `serverInputs`. */
import { isLoopback } from "../../base/loopback.ts";
import type { Asker } from "../live/asker.ts";
import type { Gap, LivePlan } from "../live/plan.ts";
import { firstChange, type ServerFiles, type ServerInputs } from "./server_inputs.ts";

const CHANGED_DURING_RUN = "a file of serverInputs changed during this run";

export class LiveServers {
  /** @param ownUrls Where the application is, besides on loopback. */
  constructor(readonly asker: Asker, readonly inputs: ServerInputs | undefined, readonly ownUrls: string[]) {}

  /** The user's files say nothing of what someone else's server does. A page never learns what one made of a beacon. */
  #isCovered({ url, kind }: Gap): boolean {
    const { hostname } = new URL(url);
    return kind === "beacon" || isLoopback(hostname) || this.ownUrls.some((own) => new URL(own).hostname === hostname);
  }

  /** Why a result with this plan cannot be reused under today's settings, if it cannot. */
  whyUnvouched({ gaps }: LivePlan): string | undefined {
    const unseen = gaps.find(({ kind }) => kind === "unseen");
    if (unseen) return unseen.why;
    const foreign = gaps.find((gap) => !this.#isCovered(gap));
    if (foreign) return `${foreign.why}, and serverInputs cannot speak for that host`;
    const first = gaps.find(({ kind }) => kind === "write") ?? gaps[0];
    return first && !this.inputs ? `${first.why}, and serverInputs is not set` : undefined;
  }

  /** For a plan with gaps that is vouched for. @throws {Error} If the files' digests are not known. */
  async serverFiles(): Promise<ServerFiles> {
    const files = await this.inputs!.files();
    if (await this.inputs!.changedDuringRun()) throw new Error(CHANGED_DURING_RUN);
    return files;
  }

  /** Why the user's word no longer covers the gaps of a stored result, if it does not. */
  async whyWordFails(plan: LivePlan, then: ServerFiles): Promise<string | undefined> {
    const unvouched = this.whyUnvouched(plan);
    if (unvouched || !plan.gaps.length) return unvouched;
    const change = firstChange(then, await this.inputs!.files());
    return change && `${change} (serverInputs)`;
  }
}
