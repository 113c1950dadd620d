/** The three socket methods of the REPL. */
import type { App, Methods } from "../app.ts";
import type { Params } from "../params.ts";
import { notFound, RpcError } from "../rpc_error.ts";
import type { Workspace } from "../workspace.ts";
import { Session } from "./session.ts";

const DEFAULT_TIMEOUT_MS = 120_000;
const DEFAULT_OUTPUT = 25_000;
const STRICT = { name: /^[\w.-]{1,64}$/, ownerBytes: 128, timeoutMs: 600_000, sessions: 32, private: 24, cells: 64 };

const sessionsByApp = new WeakMap<App, Set<Session>>();

function sessionsOf(app: App): Set<Session> {
  return sessionsByApp.get(app) ?? sessionsByApp.set(
    app,
    app.owned.adopt(new Set<Session>(), async (all) => void await Promise.all([...all].map((one) => one.end()))),
  ).get(app)!;
}

/** Unlike the other methods, these take no number that is written as a string. */
function numberIn({ fields }: Params, name: string): number | undefined {
  return typeof fields[name] === "number" ? Math.trunc(fields[name]) : undefined;
}

function workspaceIn({ layout, dialect }: App, params: Params): Workspace {
  // The app knows a caller's terminal by its process. Here the caller's word is all that there is.
  const callers = layout.workspace(layout.idIn(params, "caller_workspace_id"));
  const named = layout.workspace(layout.idIn(params, "workspace_id"));
  const workspace = (params.string("workspace_id") ? named : callers ?? layout.selectedWorkspace) ??
    notFound("Workspace not found");
  if (dialect.hasStrictRepl && callers && callers !== workspace) {
    throw new RpcError("denied", "A caller in a cmux terminal can use only that terminal's workspace");
  }
  return workspace;
}

function ownerIn({ dialect }: App, params: Params): string | undefined {
  const owner = dialect.hasStrictRepl && params.rawString("session_owner") || undefined;
  if (new TextEncoder().encode(owner).length > STRICT.ownerBytes) {
    throw new RpcError("invalid_params", `session_owner may have ${STRICT.ownerBytes} bytes at most`);
  }
  return owner;
}

/** The named sessions that a `list` or `reset` reaches. */
function inReach(app: App, params: Params): Session[] {
  const isScoped = app.dialect.hasStrictRepl && !params.boolean("all_workspaces");
  const workspace = isScoped ? workspaceIn(app, params) : undefined;
  const owner = ownerIn(app, params);
  return [...sessionsOf(app)].filter(({ identity }) =>
    identity.name && (!workspace || identity.workspace === workspace) && (!identity.owner || identity.owner === owner)
  );
}

function folderIn(app: App, params: Params): string | undefined {
  const given = params.rawString("cwd");
  if (!given?.startsWith("/")) return undefined;
  const cwd = given.replace(/\/+$/, "");
  if (cwd && cwd !== Deno.env.get("HOME")) return cwd;
  throw new RpcError("invalid_params", app.say("The REPL cannot work in the root or the home folder"));
}

function sessionFor(app: App, params: Params): Session {
  const { hasStrictRepl } = app.dialect;
  const [name, owner] = [params.rawString("session") || undefined, ownerIn(app, params)];
  const workspace = workspaceIn(app, params);
  if (hasStrictRepl && name && !STRICT.name.test(name)) {
    throw new RpcError("invalid_params", "A session's name is 1 to 64 letters, digits, dots, underscores or hyphens");
  }
  const sessions = sessionsOf(app);
  const existing = [...sessions].find(({ identity }) =>
    name && identity.name === name && (!hasStrictRepl || identity.workspace === workspace)
  );
  if (existing?.identity.owner && existing.identity.owner !== owner) {
    throw new RpcError("denied", "This session is private to another client");
  }
  if (hasStrictRepl && existing && existing.cellCount > STRICT.cells) {
    throw new RpcError("unavailable", `${STRICT.cells} cells are waiting in this session already`);
  }
  if (existing) return existing;
  const privateCount = [...sessions].filter(({ identity }) => identity.owner).length;
  if (hasStrictRepl && (sessions.size >= STRICT.sessions || (owner && privateCount >= STRICT.private))) {
    throw new RpcError("unavailable", app.say("Too many REPL sessions are open"));
  }
  const session = new Session(
    app,
    { name, owner, workspace, cwd: folderIn(app, params) },
    () => sessions.delete(session),
  );
  sessions.add(session);
  return session;
}

function scopeOf(app: App, params: Params, { id }: Workspace) {
  const isInside = app.layout.workspace(app.layout.idIn(params, "caller_workspace_id"));
  return app.dialect.hasStrictRepl && { workspace_id: id, outside_cmux: !isInside };
}

export const REPL_METHODS: Methods = {
  async "browser.repl.eval"(app, params) {
    const code = params.rawString("code");
    if (code === undefined) throw new RpcError("invalid_params", app.say("Missing code"));
    const timeoutMs = Math.max(1, numberIn(params, "timeout_ms") ?? DEFAULT_TIMEOUT_MS);
    if (app.dialect.hasStrictRepl && timeoutMs > STRICT.timeoutMs) {
      throw new RpcError("invalid_params", `timeout_ms may be ${STRICT.timeoutMs} at most`);
    }
    const session = sessionFor(app, params);
    const { name = null, workspace } = session.identity;
    const start = performance.now();
    const { output, error } = await session.run(code, timeoutMs, numberIn(params, "max_output") ?? DEFAULT_OUTPUT);
    if (!name) await session.end();
    const duration_ms = Math.round(performance.now() - start);
    return { ok: error === undefined, output, error, duration_ms, session: name, ...scopeOf(app, params, workspace) };
  },

  async "browser.repl.reset"(app, params) {
    const name = params.rawString("session");
    if (!name) throw new RpcError("invalid_params", app.say("Missing session"));
    const found = inReach(app, params).filter(({ identity }) => identity.name === name);
    await Promise.all(found.map((session) => session.end()));
    return { session: name, existed: found.length > 0 };
  },

  "browser.repl.list": (app, params) => ({
    sessions: inReach(app, params).map(({ identity, cwd, idleSeconds }) => ({
      session: identity.name,
      cwd,
      idle_seconds: idleSeconds,
      ...app.dialect.hasStrictRepl && { workspace_id: identity.workspace.id },
    })),
  }),
};
