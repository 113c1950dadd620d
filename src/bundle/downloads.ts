import { stripVTControlCharacters } from "node:util";
import { clip } from "../base/text.ts";
import { ImportFailure } from "./bundle_error.ts";

/** Downloads are shared between specs, so they answer to this limit and to `stopDownloads`, not to one spec's signal. */
const LIMIT_MS = 120_000;

const running = new Map<Promise<unknown>, AbortController>();

/** Downloads of one kind: specs that want the same thing share one, and a failure is not remembered. */
export class Downloads<T> {
  readonly #results = new Map<string, Promise<T>>();

  get(key: string, download: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const known = this.#results.get(key);
    if (known) return known;
    const controller = new AbortController();
    const late = () => controller.abort(new ImportFailure(`the download took over ${LIMIT_MS / 1000} s`));
    const timer = setTimeout(late, LIMIT_MS);
    const result: Promise<T> = download(controller.signal).finally(() => {
      clearTimeout(timer);
      running.delete(result);
    });
    result.catch(() => this.#results.delete(key));
    running.set(result, controller);
    this.#results.set(key, result);
    return result;
  }

  forget(key: string): void {
    this.#results.delete(key);
  }
}

export async function stopDownloads(): Promise<void> {
  for (const controller of running.values()) controller.abort(new ImportFailure("the download was stopped"));
  await Promise.allSettled(running.keys());
}

/** Runs a command of Deno's package manager and gives its output. */
export async function runDeno(args: string[], options: { cwd: string; signal: AbortSignal }): Promise<string> {
  const env = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DENO_NO_PROMPT: "1", DENO_NO_PACKAGE_JSON: "1" };
  const output = await new Deno.Command(Deno.execPath(), { args, env, stdin: "null", ...options }).output();
  options.signal.throwIfAborted();
  if (output.success) return new TextDecoder().decode(output.stdout);
  throw fetchFailure(new TextDecoder().decode(output.stderr));
}

/** Deno's complaint in one line, without local paths or credentials. */
export function fetchFailure(complaint: string): ImportFailure {
  const lines = stripVTControlCharacters(complaint).replace(/^[^]*?^error: /m, "").split("\n")
    .map((line) => line.trim().replace(/^\d+: /, ""))
    .filter((line) => line && !/^(at |Caused by)/.test(line));
  const reason = [...new Set([lines[0], lines.at(-1)])].join(": ")
    .replace(/file:\/\/\S+|(?<=^|[\s'"(])\/[^\s'")]+/g, "…").replace(/\/\/[^/\s@]+@/g, "//");
  return new ImportFailure(clip(reason, 300) || "Deno could not fetch it", {
    next: "Check the name, the version and the network, or install the package in the workspace",
  });
}
