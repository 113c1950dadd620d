/** The routes for runs, tabs, threads and changes. */
import type { Context, Hono } from "hono";
import * as z from "zod";
import { Changes } from "../../base/emitter.ts";
import { MiB } from "../../base/limits.ts";
import type { Progress } from "../../base/progress.ts";
import { quote } from "../../base/text.ts";
import { blobReader } from "../../evidence/run_folder.ts";
import type { RunService } from "../runs/run_service.ts";
import type { TurnReceiver } from "../threads/receive_turn.ts";
import { callIdSchema } from "../threads/transcript.ts";
import { HttpError, inertResponse, paramsSchema, readJson, route } from "./answers.ts";
import type { Change, Service } from "./service.ts";
import { eventStream } from "./streams.ts";

const MAX_RUN_BYTES = MiB;
const NAME_RULE = "1 to 128 letters, digits and _ . : @ -, not starting with a dot";
const nameSchema = z.string().regex(/^(?!\.)[\w.:@-]{1,128}$/, `expected ${NAME_RULE}`);

const runSchema = z.strictObject({
  code: z.string().regex(/\S/, "it is empty").optional(),
  spec: z.string().min(1).max(4096).optional(),
  params: paramsSchema.optional(),
  tab: nameSchema.optional(),
  thread: nameSchema.optional(),
  callId: callIdSchema.optional(),
}).refine(({ code, spec }) => (code === undefined) !== (spec === undefined), "it needs either code or spec")
  .refine(({ spec, tab }) => !(spec && tab), { path: ["tab"], error: "a spec always starts on a fresh tab" });

function idOf({ req }: Context): string {
  const id = req.param("id")!;
  if (nameSchema.safeParse(id).success) return id;
  throw new HttpError(400, `Cannot use ${quote(id)} in a path: it is not an id`, `Use ${NAME_RULE}`);
}

export function mountRuns(app: Hono, service: Service, runs: RunService): void {
  route(app, "/api/runs", {
    GET: async () => Response.json({ runs: await runs.list() }),
    async POST({ req }) {
      const shape = "{ code | spec, params?, tab?, thread?, callId? }";
      const request = await readJson(req.raw, runSchema, { maxBytes: MAX_RUN_BYTES, shape });
      const caller = service.callerOf(req.raw);
      if (caller.kind === "turn" && (request.thread ??= caller.thread) !== caller.thread) {
        throw new HttpError(403, "Cannot start a run in another thread with this capability", "Leave out thread");
      }
      return Response.json(await runs.start(request), { status: 202 });
    },
  });
  route(app, "/api/runs/:id", {
    GET: async (context) => Response.json(await runs.get(idOf(context))),
    DELETE: async (context) => Response.json(await runs.cancel(idOf(context))),
  });
  route(app, "/api/runs/:id/events", { GET: async (context) => eventStream(await runs.follow(idOf(context))) });
  route(app, "/api/runs/:id/blobs/:digest", {
    async GET(context) {
      const hex = /^(?:sha256:)?([0-9a-f]{64})$/.exec(context.req.param("digest")!)?.[1];
      if (!hex) throw new HttpError(400, "Cannot use the path: it has no digest", "Take one from the run's record");
      const folder = await runs.folderOf(idOf(context));
      const bytes = folder && await blobReader(folder)(`sha256:${hex}`).catch(() => undefined);
      if (bytes) return inertResponse(new Uint8Array(bytes));
      throw new HttpError(404, "There is no such blob", "Take a digest from this run's record");
    },
  });

  const { tabs } = runs.parts;
  route(app, "/api/tabs", { GET: () => Response.json({ tabs: tabs.list() }) });
  route(app, "/api/tabs/:id", {
    DELETE: (context) => tabs.close(idOf(context), context.req.query("thread")).then(() => context.body(null, 204)),
  });
}

export function mountThreads(app: Hono, turns: TurnReceiver): void {
  const { threads } = turns;
  route(app, "/api/threads", { GET: async () => Response.json({ threads: await threads.list() }) });
  route(app, "/api/threads/:id", { GET: async (context) => Response.json(await threads.get(idOf(context))) });
  route(app, "/api/threads/:id/turn", { POST: (context) => turns.receive(idOf(context), context.req.raw) });
  route(app, "/api/threads/:id/capability", {
    GET(context) {
      const turn = threads.liveTurnOf(idOf(context));
      if (turn) return Response.json({ turn: turn.index, capability: turn.capability });
      throw new HttpError(404, "There is no capability: the thread has no live turn", "Ask while one is being sent");
    },
  });
}

export function mountChanges(app: Hono, service: Service, stopping: AbortSignal): void {
  async function* changes(progress: Progress) {
    // However often something changes while the client is behind, it is told once.
    const untold = new Map<string, Change>();
    const arrivals = new Changes();
    using listening = new DisposableStack();
    listening.defer(service.changes.on("change", (change) => {
      untold.set(`${change.kind} ${change.id}`, change);
      arrivals.notify();
    }));
    yield { event: "ready", data: {} };
    while (true) {
      await progress.until(arrivals, () => untold.size > 0);
      for (const [key, data] of untold) {
        untold.delete(key);
        yield { event: "change", data };
      }
    }
  }
  route(app, "/api/events", { GET: () => eventStream(changes, stopping) });
}
