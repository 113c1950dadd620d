import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import type { Stay } from "../../drivers/cmux/stay.ts";
import { type Surface, uuid } from "../../drivers/cmux/surface.ts";

const PATIENCE_MS = 10_000;
const surfaceList = z.object({ surfaces: z.array(z.object({ id: z.string(), pane_id: z.string().nullish() })) });

/** Hides a surface of ours behind a blank one in its own pane. Cannot be aborted, or that one might stay. */
export async function cover({ client, panes }: Stay, id: string): Promise<Surface> {
  using progress = new Progress(undefined, PATIENCE_MS);
  const { surfaces } = await client.request(progress, "surface.list", { surface_id: id }, surfaceList);
  const pane = surfaces.find((surface) => surface.id === id)?.pane_id;
  if (!pane) throw new TabspecError("surface.list does not say which pane our surface is in");
  const params = { type: "browser", pane_id: pane, surface_id: id, focus: false };
  return panes.adopt(
    (await client.request(progress, "surface.create", params, z.object({ surface_id: uuid }))).surface_id,
  );
}
