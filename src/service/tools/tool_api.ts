/** `/tools/<id>/api/`: all that a tool's page can do. The id is its only credential. */
import type { Context, Hono } from "hono";
import * as z from "zod";
import { type Handler, HttpError, paramsSchema, readJson, route } from "../http/answers.ts";
import type { RunView, Service } from "../http/service.ts";
import { ownerOf, type ToolRun, type ToolTest } from "./model.ts";
import type { ToolStore } from "./store.ts";

export const MAX_RUN_BYTES = 64_000;

const runSchema = z.strictObject({ params: paramsSchema.optional() });

/** Later lines of an error quote the browsed page, and a fault of the machine names its paths. */
function errorOf({ error, exitCode, record }: RunView): string | undefined {
  if (!record && exitCode === 3) return "The run could not begin. The live page of tabspec serve says why";
  return error?.split("\n", 1)[0];
}

function testsOf({ spec, record }: RunView, tidy: (text: string) => string): ToolTest[] | undefined {
  const start = `${spec} > `;
  const tests = record?.specs.filter(({ id }) => id.startsWith(start)) ?? [];
  if (!tests.length) return undefined;
  return tests.map(({ id, status, durationMs, error }) => (
    { title: id.slice(start.length), status, durationMs, error: error && tidy(error.message.split("\n", 1)[0]!) }
  ));
}

/** The record stays out: it has the spec's source, the config's params, and all that the browser sent and saw. */
function toToolRun(run: RunView, workspaceRoot: string): ToolRun {
  const { id, status, queued, exitCode, value, output, startedAt, durationMs, record } = run;
  const images = (record?.specs ?? []).flatMap(({ displays }) => displays)
    .flatMap((display) => display.type === "image" ? [{ mimeType: display.mimeType, data: display.data }] : []);
  // A screenshot's caption has its whole path.
  const tidy = (text: string) => text.replaceAll(`${workspaceRoot}/`, "");
  const error = errorOf(run);
  const result = { value, tests: testsOf(run, tidy), output: tidy(output), error: error && tidy(error), images };
  return { id, status, queued, exitCode, startedAt, durationMs, ...result };
}

function preflight(methods: string): Handler {
  const headers = {
    "access-control-allow-methods": methods,
    "access-control-allow-headers": "content-type",
    "access-control-max-age": "600",
  };
  return () => new Response(null, { status: 204, headers });
}

export function routeToolApi(app: Hono, { runs, settings }: Service, store: ToolStore): void {
  app.use("/tools/:tool/api/*", async (context, next) => {
    if (context.req.header("origin") !== "null") {
      const message = "Cannot use a tool's API from here: it answers only its sandboxed page, with Origin: null";
      throw new HttpError(403, message, "Open the tool's URL, or use /api/runs with the token");
    }
    await next();
    // On refusals too, or the page could not read why.
    context.header("access-control-allow-origin", "null");
    context.header("vary", "origin");
  });

  route(app, "/tools/:tool/api/run", {
    OPTIONS: preflight("POST"),
    async POST({ req }) {
      const id = req.param("tool")!;
      const body = await readJson(req.raw, runSchema, { maxBytes: MAX_RUN_BYTES, shape: "{ params }" });
      const { spec, params } = await store.get(id);
      const started = await runs.start({ spec, params: { ...params, ...body.params }, owner: ownerOf(id) });
      return Response.json(started, { status: 202 });
    },
  });

  const answerWith = (act: "get" | "cancel") => async ({ req }: Context) => {
    const id = req.param("tool")!;
    await store.get(id);
    return Response.json(toToolRun(await runs[act](req.param("run")!, ownerOf(id)), settings.workspace.root));
  };
  route(app, "/tools/:tool/api/runs/:run", {
    OPTIONS: preflight("GET, DELETE"),
    GET: answerWith("get"),
    DELETE: answerWith("cancel"),
  });
}
