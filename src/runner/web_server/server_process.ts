import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { assetPath } from "../../base/assets.ts";
import { messageOf } from "../../base/errors.ts";
import { attemptWithin } from "../../base/progress.ts";
import { listProcesses } from "./process_table.ts";
import type { WebServerConfig } from "../../config/web_server.ts";

const KEPT_CHARS = 256 * 1024;
const DRAIN_MS = 200;
const SHUTDOWN = { signal: "SIGTERM", timeout: 1000 };

/** The user's command and all that it starts. None of it outlives this object, or this process. */
export class ServerProcess implements AsyncDisposable {
  /** How the command ended. By then its last words are in `output`. */
  readonly ended: Promise<{ isClean: boolean; how: string }>;
  /** Its name is unique, so that a server of a run within a server carries both marks. */
  readonly #markName = `TABSPEC_SERVER_${crypto.randomUUID().replaceAll("-", "")}`;
  readonly #stop: () => Promise<void>;
  #output = "";
  hasSaidReady = false;

  constructor({ command, cwd, env, gracefulShutdown, wait, onAwaited, onOutput }: WebServerConfig) {
    const { signal, timeout } = gracefulShutdown ?? SHUTDOWN;
    // First, so that there is no moment at which the server runs unguarded.
    const guard = new Deno.Command(Deno.execPath(), {
      args: [
        "run",
        "-A",
        "--no-config",
        "--no-lock",
        assetPath("server_guard.js"),
        this.#markName,
        signal,
        `${timeout}`,
      ],
      stdin: "piped",
      stdout: "null",
      stderr: "null",
      detached: true,
    }).spawn();
    const toGuard = guard.stdin.getWriter();
    const tell = (line: string) => void toGuard.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});

    const child = spawn("/bin/sh", ["-c", command], {
      cwd,
      // Dev servers open a window unless BROWSER says otherwise.
      env: { BROWSER: "none", ...Deno.env.toObject(), ...env, [this.#markName]: "1" },
      // Some dev servers quit when their input ends.
      stdio: "pipe",
      detached: true,
    });
    tell(`${child.pid ?? ""}`);
    for (const stream of ["stdout", "stderr"] as const) {
      let soFar = "";
      child[stream]?.setEncoding("utf8").on("data", (text) => {
        this.#keep(text);
        onOutput?.(stream, text);
        const found = !this.hasSaidReady && wait?.[stream]?.exec(stripVTControlCharacters(soFar += text));
        if (found) onAwaited?.(found.groups ?? {});
        this.hasSaidReady ||= !!found;
      });
    }
    const drained = new Promise((resolve) => child.on("close", resolve));
    this.ended = new Promise((resolve) => {
      child.on("error", (error) => resolve({ isClean: false, how: `could not be run (${messageOf(error)})` }));
      child.on("exit", async (code, signal) => {
        tell("exited");
        await attemptWithin(DRAIN_MS, () => drained);
        resolve({ isClean: code === 0, how: signal ? `was ended by ${signal}` : `exited with code ${code}` });
      });
    });
    this.#stop = async () => {
      await toGuard.close().catch(() => {});
      await guard.status;
      for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.destroy();
    };
  }

  #keep(text: string): void {
    this.#output += text;
    // From a line's start, since half a secret would not be recognised.
    if (this.#output.length > 2 * KEPT_CHARS) {
      this.#output = this.#output.slice(-KEPT_CHARS).replace(/^.{0,8192}\n?/, "");
    }
  }

  /** The end of what it has written, to either stream. */
  get output(): string {
    return this.#output;
  }

  /** Whether anything that the command started is still running. */
  get hasSurvivors(): boolean {
    return listProcesses(`${this.#markName}=1`).some(({ isMarked }) => isMarked);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#stop();
  }
}
