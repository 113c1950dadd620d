/** The config's `webServer`. A run without one loads none of the rest of this folder. */
import type { RunRecord } from "../../evidence/record.ts";
import { redactorFor } from "../../config/redaction.ts";
import type { Settings } from "../../config/settings.ts";
import type { WebServer } from "./web_server.ts";

/** Changes whenever a file of `serverInputs` may have, if results rest on those. */
export async function serverInputsStamp({ cache, serverInputs, workspace }: Settings): Promise<string | undefined> {
  if (!cache || !serverInputs) return undefined;
  const { ServerInputs } = await import("../../evidence/cache/server_inputs.ts");
  return (await ServerInputs.open(workspace.root, serverInputs)).stamp;
}

/** Keeps the servers up from one run to the next, until it is disposed of. */
export class WebServers implements AsyncDisposable {
  #running: WebServer[] = [];
  #choice: string | undefined;
  #starting: Promise<void> = Promise.resolve();

  /** @param say Gets what a person should know, and is no error. */
  constructor(readonly say: (text: string) => void = () => {}) {}

  /**
   * Calls `run` with the servers up. If `signal` comes first, `run` is still called, to record the interruption.
   *
   * @throws {EnvironmentError} If one does not come up, or the run failed and one has died.
   */
  async during(settings: Settings, signal: AbortSignal, run: () => Promise<RunRecord>): Promise<RunRecord> {
    await this.ensure(settings, signal);
    const record = await run();
    if (record.status === "interrupted") return record;
    for (const server of this.#running) {
      const death = await server.death();
      if (death && record.status === "failed") throw death;
      const remark = death ? `Warning: ${death.message}` : record.status === "failed" && server.describeOutput();
      if (remark) this.say(`\n${remark}`);
    }
    return record;
  }

  /** Starts those that are not up. Callers take turns. @throws {EnvironmentError} */
  ensure(settings: Settings, signal: AbortSignal): Promise<void> {
    const start = () =>
      this.#start(settings, signal).catch(async (error) => {
        await this[Symbol.asyncDispose]();
        if (!signal.aborted) throw error;
      });
    return this.#starting = this.#starting.then(start, start);
  }

  async #start(settings: Settings, signal: AbortSignal): Promise<void> {
    const { webServer = [], secrets } = settings;
    // A server that outlived an edit would have its old behaviour stored under the new files' digests.
    const choice = JSON.stringify([webServer, secrets, await serverInputsStamp(settings)]);
    if (choice === this.#choice && !(await Promise.all(this.#running.map((each) => each.death()))).some(Boolean)) {
      return;
    }
    await this[Symbol.asyncDispose]();
    // In order, since a later one may need an earlier one.
    for (const config of webServer) {
      const server = new (await import("./web_server.ts")).WebServer(config, redactorFor(settings));
      this.#running.push(server);
      await server.start(signal);
      // At once, since the specs that follow may take long to fail.
      server.ended?.then(async () => {
        const death = this.#running.includes(server) && await server.death();
        if (death && this.#running.includes(server)) this.say(death.message.split("\n")[0]!);
      });
    }
    this.#choice = choice;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#choice = undefined;
    for (const server of this.#running.splice(0).reverse()) await server[Symbol.asyncDispose]();
  }
}
