import { resolve } from "node:path";
import { assetPath } from "../base/assets.ts";
import { ProcessGroup } from "../base/cleanup.ts";
import { Emitter } from "../base/emitter.ts";
import { TabspecError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { LineSplitter, LineTooLongError } from "../base/lines.ts";
import { MESSAGE_MARK } from "../protocol/framing.ts";
import { type HostMessage, type ScriptMessage, scriptMessageSchema } from "../protocol/messages.ts";
import { type Permissions, toDenoFlags, visibleEnvironment } from "./permissions.ts";

const MEMORY_CHECK_MS = 200;
const KEPT_ERROR_CHARS = 2000;

/** A process that runs specs' code: a sandbox, or a worker of a team's suite. */
export type ScriptProcess = Pick<SandboxProcess, "events" | "death" | "send" | "kill" | typeof Symbol.asyncDispose>;

export interface SandboxOptions {
  workspaceRoot: string;
  permissions: Permissions;
  memoryLimitMiB: number;
}

async function residentMiB(pid: number): Promise<number> {
  if (Deno.build.os === "linux") {
    return Number(/VmRSS:\s*(\d+)/.exec(await Deno.readTextFile(`/proc/${pid}/status`))?.[1]) / 1024;
  }
  const { stdout } = await new Deno.Command("ps", { args: ["-o", "rss=", "-p", `${pid}`] }).output();
  return Number(new TextDecoder().decode(stdout)) / 1024;
}

/**
 * A Deno process without permissions, for one script.
 *
 * A worker would not do: terminating one leaves a busy loop running, and one that runs out of memory ends its host.
 */
export class SandboxProcess implements AsyncDisposable {
  readonly events: Emitter<{ message: ScriptMessage; output: string; died: TabspecError }> = new Emitter();
  /** Why it is of no more use, once that is so. */
  death: TabspecError | undefined;
  readonly #child: Deno.ChildProcess;
  readonly #group: ProcessGroup;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  #memoryCheck: ReturnType<typeof setInterval> | undefined;

  constructor(readonly options: SandboxOptions) {
    const { workspaceRoot, permissions } = options;
    const isolation = ["--no-config", "--no-lock", "--no-npm", "--no-remote", "--no-prompt", "--quiet"];
    const grants = toDenoFlags(permissions, (path) => resolve(workspaceRoot, path));
    this.#child = new Deno.Command(Deno.execPath(), {
      args: ["run", ...isolation, ...grants, assetPath("sandbox.js")],
      cwd: workspaceRoot,
      clearEnv: true,
      env: { ...visibleEnvironment(permissions), DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1", NO_COLOR: "1" },
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      detached: true,
    }).spawn();
    this.#group = new ProcessGroup(this.#child.pid, this.#child.status);
    this.#input = this.#child.stdin.getWriter();
    this.#watch();
  }

  send(message: HostMessage): void {
    if ("code" in message) this.#memoryCheck ??= setInterval(() => this.#checkMemory(), MEMORY_CHECK_MS);
    this.#input.write(new TextEncoder().encode(`${JSON.stringify(message)}\n`)).catch(() => {});
  }

  async #watch(): Promise<void> {
    const errorOutput = this.#readErrors();
    const splitter = new LineSplitter(LIMITS.messageBytes);
    try {
      for await (const chunk of this.#child.stdout) {
        for (const line of splitter.push(chunk)) if (!this.death) this.#onLine(line);
      }
    } catch (error) {
      if (!(error instanceof LineTooLongError)) throw error;
      this.#die(`it sent a value or a line of over ${describeBytes(LIMITS.messageBytes)}`, "Send less at a time");
    }
    const { code, signal } = await this.#child.status;
    // What it started may hold the pipe open.
    this.#group.kill();
    if (/out of memory|heap limit/i.test(await errorOutput)) this.#dieOfMemory();
    this.#die(`its process ${signal ? `was ended by ${signal}` : `exited with code ${code}`}`);
  }

  async #readErrors(): Promise<string> {
    let kept = "";
    for await (const text of this.#child.stderr.pipeThrough(new TextDecoderStream())) {
      if (kept.length < KEPT_ERROR_CHARS) kept += text;
      if (!this.death) this.events.emit("output", text.trimEnd());
    }
    return kept;
  }

  #onLine(line: string): void {
    const mark = line.indexOf(MESSAGE_MARK);
    const output = mark < 0 ? line : line.slice(0, mark);
    if (output) this.events.emit("output", output);
    if (mark < 0) return;
    let message: ScriptMessage;
    try {
      message = scriptMessageSchema.parse(JSON.parse(line.slice(mark + 1)));
    } catch {
      return this.#die(
        "it wrote a malformed message to its standard output",
        "Use display() or console.log() for output",
      );
    }
    this.events.emit("message", message);
  }

  async #checkMemory(): Promise<void> {
    if (await residentMiB(this.#child.pid).catch(() => 0) > this.options.memoryLimitMiB) this.#dieOfMemory();
  }

  #dieOfMemory(): void {
    this.#die(
      `it ran out of memory (the limit is ${this.options.memoryLimitMiB} MiB)`,
      'Look for a list that grows without end, or raise "memoryLimit" in tabspec.json',
    );
  }

  #die(reason: string, next?: string): void {
    if (this.death) return;
    this.death = new TabspecError(`The script did not finish: ${reason}`, { next });
    clearInterval(this.#memoryCheck);
    this.#group.kill();
    this.#input.abort().catch(() => {});
    this.events.emit("died", this.death);
  }

  kill(): void {
    this.#die("it was stopped");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.kill();
    await this.#child.status;
  }
}
