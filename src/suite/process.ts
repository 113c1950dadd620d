/** A Node process that loads a team's code, with the user's own rights. */
import { spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { assetPath } from "../base/assets.ts";
import { ProcessGroup } from "../base/cleanup.ts";
import { Emitter } from "../base/emitter.ts";
import { EnvironmentError, TabspecError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { LineSplitter } from "../base/lines.ts";
import { MESSAGE_MARK } from "../protocol/framing.ts";
import { type HostMessage, type ScriptFailure, type ScriptMessage, scriptMessageSchema } from "../protocol/messages.ts";
import {
  type Environment,
  type FromSuite,
  ROLE_VARIABLE,
  SUITE_INPUT,
  SUITE_OUTPUT,
  type SuiteQuestions,
  type TestOutcome,
  type ToSuite,
} from "../protocol/suite.ts";
import type { ScriptProcess } from "../sandbox/process.ts";

const KEPT_ERROR_CHARS = 2000;
const EXIT_PATIENCE_MS = 3000;

/** What the user's code threw while it answered a question. */
export class SuiteCodeError extends Error {
  constructor(readonly failure: ScriptFailure) {
    super(failure.message);
  }
}

export class SuiteProcess implements ScriptProcess {
  readonly events: ScriptProcess["events"] = new Emitter();
  readonly told: Emitter<{ stdio: { stream: "stdout" | "stderr"; text: string }; outcome: TestOutcome }> =
    new Emitter();
  death: TabspecError | undefined;
  readonly #input: Writable | undefined;
  readonly #group: ProcessGroup | undefined;
  readonly #ended: Promise<unknown>;
  readonly #questions = new Map<number, PromiseWithResolvers<unknown>>();
  #nextId = 0;
  #lastErrors = "";

  /** @param role The main one writes to our own terminal. */
  constructor(role: "main" | "worker", env: Environment) {
    const output = role === "main" ? "inherit" : "pipe";
    const child = spawn("node", [assetPath("suite_process.js")], {
      stdio: ["ignore", output, output, "pipe", "pipe"],
      env: { ...env, [ROLE_VARIABLE]: role },
      // Ctrl+C is for us: reporters and teardown must still run.
      detached: true,
    });
    this.#ended = new Promise<TabspecError>((resolve) => {
      child.on(
        "error",
        () =>
          resolve(
            new EnvironmentError("Cannot start node, in which a team's suite runs", {
              next: "Put Node 20.6 or later on PATH",
            }),
          ),
      );
      child.on(
        "exit",
        (code, signal) => resolve(this.#explainEnd(signal ? `was ended by ${signal}` : `exited with code ${code}`)),
      );
    }).then((cause) => this.#die(cause));
    if (child.pid === undefined) return;
    this.#group = new ProcessGroup(child.pid, this.#ended);
    this.#input = (child.stdio[SUITE_INPUT] as Writable).on("error", () => {});
    const splitter = new LineSplitter(LIMITS.messageBytes);
    (child.stdio[SUITE_OUTPUT] as Readable).on("error", () => {}).on("data", (chunk) => {
      try {
        for (const line of splitter.push(chunk)) {
          if (!this.death) this.#onMessage(JSON.parse(line.slice(MESSAGE_MARK.length)));
        }
      } catch {
        this.#die(this.#explainEnd(`sent a message that is malformed, or over ${describeBytes(LIMITS.messageBytes)}`));
      }
    });
    // What its own children write, and its last words.
    for (const stream of ["stdout", "stderr"] as const) {
      child[stream]?.setEncoding("utf8").on("data", (text) => {
        if (stream === "stderr") this.#lastErrors = (this.#lastErrors + text).slice(-KEPT_ERROR_CHARS);
        this.#onMessage({ type: "stdio", stream, text });
      });
    }
  }

  #explainEnd(how: string): TabspecError {
    const reason = /heap out of memory/.test(this.#lastErrors) ? "ran out of memory" : how;
    return new TabspecError(`The process of the suite's code ${reason}`, {
      next: /code 0/.test(how) ? "Look for a call of process.exit()" : undefined,
    });
  }

  #onMessage(message: FromSuite | ScriptMessage): void {
    if (message.type === "outcome") return this.told.emit("outcome", message.outcome);
    if (message.type === "stdio") {
      this.told.emit("stdio", message);
      return this.events.emit("output", message.text.replace(/\n$/, ""));
    }
    if (message.type !== "answer") return this.events.emit("message", scriptMessageSchema.parse(message));
    const question = this.#questions.get(message.id);
    this.#questions.delete(message.id);
    if (message.error) question?.reject(new SuiteCodeError(message.error));
    else question?.resolve(message.value);
  }

  send(message: HostMessage | ToSuite): void {
    if (!this.death) this.#input?.write(`${JSON.stringify(message)}\n`);
  }

  /** @throws {SuiteCodeError} @throws {TabspecError} If it has ended. */
  ask<What extends keyof SuiteQuestions>(
    what: What,
    ...[given]: Parameters<SuiteQuestions[What]>
  ): Promise<ReturnType<SuiteQuestions[What]>> {
    if (this.death) return Promise.reject(this.death);
    const [id, question] = [this.#nextId++, Promise.withResolvers<ReturnType<SuiteQuestions[What]>>()];
    this.#questions.set(id, question as PromiseWithResolvers<unknown>);
    this.send({ type: "ask", id, what, given });
    return question.promise;
  }

  #die(cause: TabspecError): void {
    if (this.death) return;
    this.death = cause;
    this.#group?.kill();
    this.#input?.destroy();
    for (const question of this.#questions.values()) question.reject(cause);
    this.events.emit("died", cause);
  }

  kill(): void {
    this.#die(new TabspecError("The process of the suite's code was stopped"));
  }

  /** Lets it end by itself, so that what listens for its exit gets to run, as a coverage tool does. */
  async [Symbol.asyncDispose](): Promise<void> {
    this.#input?.end();
    const timer = setTimeout(() => this.kill(), EXIT_PATIENCE_MS);
    await this.#ended.finally(() => clearTimeout(timer));
  }
}
