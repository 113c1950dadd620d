import { attemptWithin } from "../../base/progress.ts";
import { type Methods, onTab } from "../app.ts";
import { RpcError } from "../rpc_error.ts";

const MAX_WAIT_MS = 120_000;

function hasContent(path: string): Promise<true | undefined> {
  return Deno.stat(path).then(({ size }) => size > 0 || undefined, () => undefined);
}

export const DOWNLOAD_METHODS: Methods = {
  "browser.download.wait": onTab(async ({ app, params, tab }) => {
    const timeout_ms = Math.min(Math.max(1, params.integer("timeout_ms", "timeout") ?? 10_000), MAX_WAIT_MS);
    const path = params.string("path");
    if (path) {
      const isThere = await attemptWithin(timeout_ms, (progress) => progress.poll(() => hasContent(path)));
      if (!isThere) throw new RpcError("timeout", "Timed out waiting for download file", { path, timeout_ms });
      return { path, downloaded: true };
    }
    const event = await attemptWithin(timeout_ms, async (progress) => {
      await progress.until(tab.downloadChanges, () => tab.downloads.length > 0);
      return tab.downloads.shift();
    });
    if (!event) throw new RpcError("timeout", "No download event observed", { timeout_ms });
    const error = event.outcome === "failed" ? app.say("The download failed") : undefined;
    return {
      download: { type: event.outcome, download_id: event.id, filename: event.filename, path: event.path, error },
    };
  }),
};
