/** `tabspec-tool.js`, which defines `TabspecTool`. */
import { pause, send } from "../../live/app/answers.ts";
import type { Params, ToolClient, ToolRun, WaitOptions } from "../model.ts";

const DEFAULT_INTERVAL_MS = 250;
const api = new URL("api/", (document.currentScript as HTMLScriptElement).src);

async function ask<Answer>(path: string, init: RequestInit): Promise<Answer> {
  return await (await send(new URL(path, api), init)).json();
}

async function askAbout(id: string, init: RequestInit = {}): Promise<ToolRun> {
  if (typeof id !== "string" || !id) throw new TypeError("Expected a run's id, as in const { id } = await run(params)");
  return await ask(`runs/${encodeURIComponent(id)}`, init);
}

function checkOptions({ interval, intervalMs, signal, onUpdate, ...others }: WaitOptions) {
  const [unknown] = Object.keys(others);
  if (unknown) throw new TypeError(`Unknown option "${unknown}": there are interval, signal and onUpdate`);
  const ms = interval ?? intervalMs ?? DEFAULT_INTERVAL_MS;
  if (!Number.isFinite(ms) || ms < 0) throw new TypeError("Expected a number of milliseconds as interval");
  return { ms, signal, onUpdate };
}

async function run(params: Params = {}): ReturnType<ToolClient["run"]> {
  const headers = { "content-type": "application/json" };
  return await ask("run", { method: "POST", headers, body: JSON.stringify({ params }) });
}

function cancel(id: string): Promise<ToolRun> {
  return askAbout(id, { method: "DELETE" });
}

async function wait(id: string, options: WaitOptions = {}): Promise<ToolRun> {
  const { ms, signal, onUpdate } = checkOptions(options);
  for (;; await pause(ms, signal)) {
    const seen = await askAbout(id, { signal });
    onUpdate?.(seen);
    if (seen.status !== "running") return seen;
  }
}

async function runAndWait(params?: Params, options: WaitOptions = {}): Promise<ToolRun> {
  checkOptions(options).signal?.throwIfAborted();
  const { id } = await run(params);
  try {
    return await wait(id, options);
  } catch (error) {
    // The caller may never have seen the id, and so cannot stop the run.
    if (options.signal?.aborted) await cancel(id);
    throw error;
  }
}

const client: ToolClient = { run, get: (id) => askAbout(id), cancel, wait, runAndWait };
Object.defineProperty(globalThis, "TabspecTool", {
  // A page may include this script twice.
  value: (globalThis as { TabspecTool?: ToolClient }).TabspecTool ?? Object.freeze(client),
  enumerable: true,
});
