import * as z from "zod";
import { assetText } from "../../../base/assets.ts";
import { EnvironmentError, messageOf } from "../../../base/errors.ts";
import { attemptWithin, Progress } from "../../../base/progress.ts";
import { type CmuxClient, LostReplyError } from "../socket/mod.ts";
import { anyResult, hasCode, uuid } from "../surface.ts";
import { runCell, SESSION_PREFIX } from "./cells.ts";

const PROBE_PATIENCE_MS = 20_000;
const SWEEP_PATIENCE_MS = 3000;
/** A session in use gets several cells a second. */
const ABANDONED_SECONDS = 60;

const sessionList = z.object({ sessions: z.array(z.object({ session: z.string(), idle_seconds: z.number() })) });

/** cmux would keep the sessions of a run that was killed for half an hour, and their tabs bound to them. */
async function resetAbandoned(progress: Progress, client: CmuxClient): Promise<void> {
  const everywhere = { all_workspaces: true };
  const { sessions } = await client.request(progress, "browser.repl.list", everywhere, sessionList);
  for (const { session, idle_seconds } of sessions) {
    if (!session.startsWith(SESSION_PREFIX) || idle_seconds < ABANDONED_SECONDS) continue;
    await client.request(progress, "browser.repl.reset", { session, ...everywhere }, anyResult);
  }
}

/** @returns Why the REPL cannot be used, if it cannot. */
export async function findReplFault(client: CmuxClient): Promise<string | undefined> {
  if (client.isRelay) return "it is not served through the relay of cmux ssh";
  using progress = new Progress(undefined, PROBE_PATIENCE_MS);
  try {
    // Its session, and the tab with it, end with the cell.
    await runCell(progress, client, {
      code: `console.log(await ${assetText("repl_probe.js")}(tabs));`,
      caller_workspace_id: uuid.safeParse(Deno.env.get("CMUX_WORKSPACE_ID")).data,
    }, { repeatable: true });
  } catch (error) {
    if (error instanceof EnvironmentError || error instanceof LostReplyError) throw error;
    return hasCode(error, "method_not_found", "unavailable") ? "this cmux has none" : messageOf(error);
  }
  await attemptWithin(SWEEP_PATIENCE_MS, (patience) => resetAbandoned(patience, client));
}
