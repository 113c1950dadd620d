import { stripVTControlCharacters } from "node:util";
import { EnvironmentError, UsageError } from "../../base/errors.ts";
import { attemptWithin, OutOfTime, Progress } from "../../base/progress.ts";
import { statOf } from "../../base/stat_of.ts";
import { clip, quote } from "../../base/text.ts";
import type { Redactor } from "../../evidence/redaction/redactor.ts";
import { type Answer, probe } from "./probe.ts";
import { urlOf, type WebServerConfig } from "../../config/web_server.ts";
import { ServerProcess } from "./server_process.ts";

const START_TIMEOUT_MS = 60_000;
const PROBE_PATIENCE_MS = 5000;
const POLL_MS = 50;
const SHOWN_LINES = 40;

/** One entry of `webServer`: started by us, or found running. */
export class WebServer implements AsyncDisposable {
  #process: ServerProcess | undefined;
  #ending: Awaited<ServerProcess["ended"]> | undefined;
  readonly #name: string;
  readonly #url: string;

  constructor(readonly config: WebServerConfig, readonly redactor: Redactor) {
    this.#name = `web server ${quote(redactor.prose(config.name ?? config.command))}`;
    this.#url = config.url || config.port ? redactor.prose(urlOf(config)) : "it";
  }

  /** Resolves when it is up. @throws {EnvironmentError} @throws {UsageError} */
  async start(signal: AbortSignal): Promise<void> {
    const { cwd, timeout = START_TIMEOUT_MS, reuseExistingServer } = this.config;
    if (cwd && !statOf(cwd)?.isDirectory) {
      throw new UsageError(`Cannot start the ${this.#name}: there is no folder ${cwd}`, {
        next: 'Correct its "cwd", which is relative to the workspace',
      });
    }
    if ((await this.#ask(signal)).state === "up") {
      if (reuseExistingServer) return;
      throw new EnvironmentError(`Cannot start the ${this.#name}: ${this.#url} answers already`, {
        next: 'Stop what is running there, or set "reuseExistingServer": true to test that',
      });
    }
    signal.throwIfAborted();
    const process = this.#process = new ServerProcess(this.config);
    process.ended.then((ending) => this.#ending = ending);

    if (!this.config.wait && !this.config.url && !this.config.port) return;

    using progress = new Progress(signal, timeout);
    let last = "it does not answer";
    try {
      await progress.poll(async () => {
        const ending = this.#ending;
        // A command may well leave its server in the background.
        const isOver = ending && !(ending.isClean && process.hasSurvivors);
        const { state, detail } = await progress.race(probe(this.config, progress.signal));
        if ((state === "up" || process.hasSaidReady) && this.#ending?.isClean !== false) return true;
        last = detail;
        if (!isOver) return undefined;
        throw this.#failure(
          `Cannot start the ${this.#name}: it ${ending.how} before ${this.#url} was up`,
          "Run the command by itself, and see that it keeps running",
        );
      }, POLL_MS);
    } catch (error) {
      if (!(error instanceof OutOfTime)) throw error;
      throw this.#failure(
        `Cannot start the ${this.#name}: ${this.#url} is not up after ${timeout} ms (${last})`,
        'Check its "url" or "port", or raise its "timeout"',
      );
    }
  }

  /** Resolves if our command ends. */
  get ended(): Promise<unknown> | undefined {
    return this.#process?.ended;
  }

  /** The error to report, if it has gone since it was up. */
  async death(): Promise<EnvironmentError | undefined> {
    const { state, detail } = await this.#ask();
    if (state !== "down") return undefined;
    // Its port closes a moment before we hear of its end.
    const ending = this.#process && await attemptWithin(500, () => this.#process!.ended);
    return this.#failure(
      `The ${this.#name} stopped during the run: ${ending ? `it ${ending.how}` : `${detail} at ${this.#url}`}`,
      "Specs that failed after that say nothing about the site. Repair the server, and run them again",
    );
  }

  /** Its last lines under a heading, or nothing if it has been silent. */
  describeOutput(heading = `Output of the ${this.#name}`): string {
    // Before and after, since a colour code may stand inside a secret or be part of one.
    const text = this.redactor.prose(stripVTControlCharacters(this.redactor.prose(this.#process?.output ?? "")));
    const lines = text.split(/[\r\n]+/).filter((line) => line.trim());
    if (!lines.length) return "";
    const cut = lines.length > SHOWN_LINES ? `, last ${SHOWN_LINES} lines` : "";
    return [`${heading}${cut}:`, ...lines.slice(-SHOWN_LINES).map((line) => `  | ${clip(line, 500)}`)].join("\n");
  }

  #failure(headline: string, next: string): EnvironmentError {
    const output = this.#process && (this.describeOutput("Its output") || "It wrote nothing.");
    return new EnvironmentError([headline, output].filter(Boolean).join("\n"), { next });
  }

  async #ask(signal?: AbortSignal): Promise<Answer> {
    return await attemptWithin(PROBE_PATIENCE_MS, ({ signal }) => probe(this.config, signal), signal) ??
      { state: "unready", detail: "it does not answer" };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#process?.[Symbol.asyncDispose]();
  }
}
