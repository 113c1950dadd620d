/** What every request goes through, and the routes behind it. */
import { Hono } from "hono";
import { messageOf } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { say } from "../../report/terminal.ts";
import { mountLivePage } from "../live/mod.ts";
import type { RunService } from "../runs/run_service.ts";
import type { TurnReceiver } from "../threads/receive_turn.ts";
import { mountTools } from "../tools/mod.ts";
import { HttpError } from "./answers.ts";
import { mountChanges, mountRuns, mountThreads } from "./api.ts";
import type { Service } from "./service.ts";

const OPEN_TO_A_TURN = ["POST /api/runs", "POST /api/tools"];

export function unauthorized(cause: string): HttpError {
  const next = 'Send "Authorization: Bearer <token>" with TABSPEC_TOKEN, or the token that tabspec serve printed';
  return new HttpError(401, `Cannot serve the request: ${cause}`, next, { "www-authenticate": "Bearer" });
}

/** A site whose name has been pointed at this machine still sends that name. */
function checkAddress(request: Request, origin: string): void {
  const { host, port } = new URL(origin);
  if (![host, `localhost${port && `:${port}`}`].includes(request.headers.get("host")?.toLowerCase() ?? "")) {
    throw new HttpError(403, "Cannot serve the request: its Host is not this server", `Use ${origin}`);
  }
  try {
    decodeURIComponent(new URL(request.url).pathname);
  } catch {
    throw new HttpError(400, "Cannot read the path: it is malformed", "Check its % escapes");
  }
}

export function createApp(service: Service, runs: RunService, turns: TurnReceiver): Hono {
  const { stopping, redactor } = runs.parts;
  const app = new Hono();
  app.use(async (context, next) => {
    checkAddress(context.req.raw, service.origin);
    if (stopping.aborted) throw new HttpError(503, "Cannot serve the request: the service is stopping");
    await next();
    context.res.headers.set("x-content-type-options", "nosniff");
    if (!context.res.headers.has("cache-control")) context.res.headers.set("cache-control", "no-store");
  });
  app.use("/api/*", ({ req }, next) => {
    if (service.callerOf(req.raw).kind === "token" || OPEN_TO_A_TURN.includes(`${req.method} ${req.path}`)) {
      return next();
    }
    throw unauthorized("a turn's capability only starts runs and mounts tools");
  });

  mountRuns(app, service, runs);
  mountThreads(app, turns);
  mountChanges(app, service, stopping);
  mountTools(app, service);
  mountLivePage(app, service);

  app.notFound(({ req }) => {
    throw new HttpError(404, `There is nothing at ${quote(req.path)}`);
  });
  app.onError((error) => {
    const message = redactor.prose(messageOf(error));
    if (error instanceof HttpError) return new HttpError(error.status, message, error.next, error.headers).toResponse();
    say(`Cannot serve a request: ${message}`);
    return new HttpError(500, `Cannot serve the request: ${message}`).toResponse();
  });
  return app;
}
