/** `run --watch`: one warm browser and web server, and a new run whenever some evidence changes. */
import { EnvironmentError, explain, UsageError } from "../base/errors.ts";
import { Progress } from "../base/progress.ts";
import { backendChoice, createBackend } from "../drivers/backends.ts";
import { createReporter } from "../report/reporters.ts";
import { say } from "../report/terminal.ts";
import type { SpecSource } from "../runner/find_specs.ts";
import { runSpecs } from "../runner/run.ts";
import type { Settings } from "../config/settings.ts";
import { EvidenceWatcher } from "../runner/watch.ts";
import { ServerWatcher } from "../runner/watch_servers.ts";
import { WebServers } from "../runner/web_server/mod.ts";
import type { Backend } from "../tab/driver.ts";

const POLL_MS = 200;

/** @param plan Reads the config and finds the specs, as they are now. */
export async function watchLoop(
  plan: () => Promise<{ settings: Settings; sources: SpecSource[] }>,
  signal: AbortSignal,
): Promise<void> {
  await using servers = new WebServers(say);
  const watcher = new EvidenceWatcher();
  const serverWatcher = new ServerWatcher();
  using progress = new Progress(signal);
  let warm: { backend: Backend; choice: string } | undefined;
  let complaint: string | undefined;

  async function runWhatIsDue(): Promise<void> {
    const { settings, sources } = await plan();
    complaint = undefined;
    const due = await watcher.due(sources, settings, signal, await serverWatcher.changes(settings, signal));
    if (!due.length || signal.aborted) return;
    if (warm) say(`\n${due.map(({ source, why }) => `${source.id}: ${why}`).join("\n")}`);

    const choice = JSON.stringify(backendChoice(settings));
    if (warm?.choice !== choice) {
      await warm?.backend[Symbol.asyncDispose]();
      warm = { backend: await createBackend(settings), choice };
    }
    const { backend } = warm;
    const report = await createReporter(settings.reporters, settings.workspace.root);
    let isRecorded = false;
    await servers.during(settings, signal, async () => {
      const run = await runSpecs(due.map(({ source }) => source), { settings, backend, report, signal });
      for (const spec of run.specs) await watcher.remember(spec, settings);
      await serverWatcher.remember(run.specs, settings, signal);
      isRecorded = true;
      return run;
    }).catch((error) => {
      // A server that died under the specs is started again for the next run.
      if (!(error instanceof EnvironmentError && isRecorded)) throw error;
      say(`\n${explain(error)}`);
    });
    if (!signal.aborted) say("\nWatching for changes. Press Ctrl+C to stop.");
  }

  try {
    while (!signal.aborted) {
      await runWhatIsDue().catch((error) => {
        // A config that is being edited is often wrong for a moment.
        if (!(error instanceof UsageError) || !warm) throw error;
        if (complaint !== error.message) say(`\n${explain(error)}`);
        complaint = error.message;
      });
      await progress.sleep(POLL_MS).catch(() => {});
    }
  } finally {
    await warm?.backend[Symbol.asyncDispose]();
  }
}
