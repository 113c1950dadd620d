/** Puts the service together, and takes it apart. */
import { Emitter } from "../../base/emitter.ts";
import { MiB } from "../../base/limits.ts";
import { Redactor } from "../../evidence/redaction/redactor.ts";
import { readSecrets } from "../../evidence/redaction/secrets.ts";
import type { Workbench } from "../../runner/session/workbench.ts";
import { NamedTabs } from "../runs/named_tabs.ts";
import { RunQueue } from "../runs/run_queue.ts";
import { RunService } from "../runs/run_service.ts";
import { RunStore } from "../runs/run_store.ts";
import { claimStateFolder } from "../state/state_folder.ts";
import { TurnReceiver } from "../threads/receive_turn.ts";
import { ThreadService } from "../threads/thread_service.ts";
import { createApp, unauthorized } from "./app.ts";
import { bearerOf, isSameCredential, TOKEN_VARIABLE } from "./credentials.ts";
import { listen } from "./listen.ts";
import type { Caller, Change } from "./service.ts";

/** They are much smaller than a run folder, so this many times more are kept. */
const KEPT_PER_RUN_FOLDER = 10;
/** A shorter token may be a word, and hiding that would damage other text. */
const MIN_HIDDEN_TOKEN_CHARS = 16;

export interface ServerOptions {
  port: number;
  token: string;
  maxQueue: number;
  maxTabs: number;
  tabIdleMs: number;
}

/** @throws {EnvironmentError} */
export async function startServer(
  workbench: Workbench,
  options: ServerOptions,
): Promise<AsyncDisposable & { origin: string }> {
  const { settings } = workbench;
  const { token } = options;
  await using owned = new AsyncDisposableStack();
  const ready = Promise.withResolvers<ReturnType<typeof createApp>>();
  const { origin } = owned.use(listen(options.port, async (request) => (await ready.promise).fetch(request)));
  const stateFolder = owned.use(claimStateFolder(settings.workspace.root)).path;

  const secrets = new Map(readSecrets(settings.secrets));
  if (token.length >= MIN_HIDDEN_TOKEN_CHARS) secrets.set(TOKEN_VARIABLE, token);
  const stop = new AbortController();
  const changes = new Emitter<{ change: Change }>();
  const shared = { settings, stateFolder, changes, redactor: new Redactor(secrets), stopping: stop.signal };
  const retention = { count: settings.keepRuns * KEPT_PER_RUN_FOLDER, bytes: settings.runsLimit * MiB };
  const store = await RunStore.open(stateFolder, retention, settings.workspace);
  const startEarlyReads = () => workbench.startEarlyReads();
  const threads = await ThreadService.open({ ...shared, retention, startEarlyReads }, (id) => store.read(id));
  const tabs = owned.use(new NamedTabs(workbench, options));
  const queue = new RunQueue(settings.workers, options.maxQueue);
  const runs = owned.use(new RunService({ ...shared, store, queue, tabs, threads }));
  const turns = owned.use(new TurnReceiver(threads, stop.signal));
  owned.defer(() => stop.abort(new Error("the service is stopping")));

  const callerOf = (request: Request): Caller => {
    const bearer = bearerOf(request);
    if (isSameCredential(bearer, token)) return { kind: "token" };
    const thread = threads.threadFor(bearer);
    if (thread !== undefined) return { kind: "turn", thread };
    throw unauthorized(bearer ? "its token is wrong, or is the capability of a turn that is over" : "it has no token");
  };
  ready.resolve(createApp({ ...shared, origin, runs, threads, callerOf }, runs, turns));
  return Object.assign(owned.move(), { origin });
}
