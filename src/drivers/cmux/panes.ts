/** Opens each surface in a pane of its own. As a tab of another pane it would hide a page of the user's, or of ours. */
import * as z from "zod";
import { EnvironmentError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import type { Ledger } from "./ledger.ts";
import { type CmuxClient, CmuxError } from "./socket/mod.ts";
import { anyResult, hasCode, Surface, uuid } from "./surface.ts";
import { Turns } from "./turns.ts";

const OPEN_PATIENCE_MS = 20_000;
const CLOSE_PATIENCE_MS = 5000;
/** Another run may split or close the pane that we have chosen. */
const MAX_TRIES = 4;

const opened = z.object({ surface_id: uuid.nullable(), placement_strategy: z.string().optional() });
const paneList = z.object({
  panes: z.array(z.object({
    selected_surface_id: uuid.nullish(),
    pixel_frame: z.object({ x: z.number() }).nullish(),
  })),
});

type Place = Record<string, string>;

/** The terminal that we run in, if we do, rather than wherever the user is now. */
function ownPlace(): Place {
  const [workspace, surface] = ["CMUX_WORKSPACE_ID", "CMUX_SURFACE_ID"].map((name) =>
    uuid.safeParse(Deno.env.get(name)).data
  );
  return surface ? { surface_id: surface } : workspace ? { workspace_id: workspace } : {};
}

export class Panes {
  readonly #turns = new Turns();
  #place = ownPlace();

  constructor(readonly client: CmuxClient, readonly ledger: Ledger) {}

  /** Cannot be aborted: a surface whose id we never heard could not be closed. */
  open(params: { url?: string; profile?: string }): Promise<Surface> {
    return this.#turns.take(async () => {
      using progress = new Progress(undefined, OPEN_PATIENCE_MS);
      for (let tries = 1, wasDenied = false;; tries++) {
        const rightmost = await this.#findRightmost(progress);
        await using spacer = wasDenied && rightmost ? await this.#openSpacer(progress, rightmost) : undefined;
        const request = { ...params, ...spacer ? { surface_id: spacer.id } : rightmost ?? this.#place, focus: false };
        const reply = await this.client.request(progress, "browser.open_split", request, opened).catch((error) => {
          if (tries === MAX_TRIES || !hasCode(error, "not_found", "denied")) throw error;
          wasDenied = error.code === "denied";
        });
        if (!reply) continue;
        if (!reply.surface_id) {
          throw new EnvironmentError("Cannot open a tab: cmux's browser is switched off", {
            next: "Turn the browser on in cmux's Settings",
          });
        }
        const surface = this.adopt(reply.surface_id);
        if (reply.placement_strategy !== "reuse_right_sibling" || !rightmost || tries === MAX_TRIES) return surface;
        await surface[Symbol.asyncDispose]();
      }
    });
  }

  /** cmux may deny `open_split` beside a surface that a REPL session drives. Only that method takes a profile. */
  async #openSpacer(progress: Progress, beside: Place): Promise<Surface | undefined> {
    const params = { ...beside, direction: "right", type: "browser", focus: false };
    const reply = await this.client.request(progress, "surface.split", params, opened)
      .catch((error) => hasCode(error, "not_found") ? undefined : Promise.reject(error));
    return reply?.surface_id ? this.adopt(reply.surface_id) : undefined;
  }

  /** Makes a surface ours to close. */
  adopt(id: string): Surface {
    this.ledger.add("surfaces", id);
    const close = async (progress: Progress) => {
      await this.client.request(progress, "surface.close", { surface_id: id }, anyResult, { repeatable: true })
        .catch((error) => hasCode(error, "not_found") || Promise.reject(error));
      this.ledger.remove("surfaces", id);
    };
    let closing: Promise<unknown> | undefined;
    return new Surface(this.client, uuid.parse(id), () => closing ??= attemptWithin(CLOSE_PATIENCE_MS, close));
  }

  /** cmux splits only a pane that has none to its right. */
  async #findRightmost(progress: Progress): Promise<Place | undefined> {
    try {
      const { panes } = await this.client.request(progress, "pane.list", this.#place, paneList, { repeatable: true });
      const id = panes.toSorted((a, b) => (a.pixel_frame?.x ?? 0) - (b.pixel_frame?.x ?? 0)).at(-1)
        ?.selected_surface_id;
      return id ? { surface_id: id } : undefined;
    } catch (error) {
      if (!(error instanceof CmuxError)) throw error;
      if (!hasCode(error, "not_found", "invalid_params") || !Object.keys(this.#place).length) return undefined;
      // Our terminal has been closed, or belongs to another cmux.
      this.#place = {};
      return await this.#findRightmost(progress);
    }
  }
}
