/** A sandbox process in which a module has been loaded, and what loading it found. */
import * as z from "zod";
import { explain, messageOf, TabspecError, TimeoutError } from "../base/errors.ts";
import { LIMITS } from "../base/limits.ts";
import { toStored } from "../base/value_codec.ts";
import { type FileScope, READERS, readFile } from "../calls/core/files.ts";
import { expectSupplies } from "../calls/core/supplies.ts";
import { toFileRecord } from "../evidence/file_evidence.ts";
import type { Gates } from "../evidence/gates.ts";
import type { FileRecord, SpecErrorRecord } from "../evidence/record.ts";
import type { Bundle } from "../bundle/mod.ts";
import { SUPPLIES_CALL } from "../protocol/expect.ts";
import type { DeclaredTest, ScriptMessage } from "../protocol/messages.ts";
import type { ScriptProcess } from "../sandbox/process.ts";
import type { Carried } from "./fresh_venue.ts";
import { startSandbox } from "./start_sandbox.ts";
import { scriptErrorRecord, toFailure } from "./error_record.ts";
import { redactorFor } from "../config/redaction.ts";
import type { Settings } from "../config/settings.ts";

export type Loading =
  | { kind: "module"; tests: DeclaredTest[]; usesTest: boolean }
  | { kind: "script" }
  | { kind: "failed"; error: SpecErrorRecord };

/** What the runner needs of a process in which tests run. */
export type TestProcess = Pick<
  ModuleProcess,
  "sandbox" | "loading" | "index" | "reads" | "facts" | "output" | "carried"
>;

let started = 0;

export class ModuleProcess implements AsyncDisposable {
  readonly sandbox: ScriptProcess;
  readonly loading: Promise<Loading>;
  /** Counts up for each process of a run, as Playwright's workers do. */
  readonly index: number = started++;
  /** What the top level read, which is an input of every test. */
  readonly reads: FileRecord[] = [];
  readonly facts: { unrepeatable?: string } = {};
  /** What the top level printed. The first test takes it. */
  readonly output: string[] = [];
  carried: Carried | undefined;

  constructor(readonly bundle: Bundle, readonly settings: Settings, readonly gates: Gates, signal: AbortSignal) {
    this.sandbox = startSandbox(settings);
    this.loading = this.#load(signal);
  }

  async #load(signal: AbortSignal): Promise<Loading> {
    const { sandbox, bundle, settings } = this;
    const { promise, resolve } = Promise.withResolvers<Loading>();
    const fail = (failure: Parameters<typeof scriptErrorRecord>[0]) =>
      resolve({ kind: "failed", error: scriptErrorRecord(failure, bundle, settings.workspace) });
    const interrupt = () => fail(toFailure(new TabspecError("The run was interrupted"), []));
    const tooSlow = new TimeoutError(`The file did not finish loading in ${settings.timeout} ms`, {
      next: "Look for a loop without an end, or a promise that never settles, outside its tests",
    });

    let keptChars = 0;
    // Just enough for the recorder to see that there was more than it keeps.
    const keep = (text: string) => {
      if (this.output.length > LIMITS.lines || keptChars > LIMITS.displayChars) return;
      keptChars += text.length;
      this.output.push(text);
    };
    using cleanup = new DisposableStack();
    cleanup.adopt(setTimeout(() => fail(toFailure(tooSlow, [])), settings.timeout), clearTimeout);
    signal.addEventListener("abort", interrupt);
    cleanup.defer(() => signal.removeEventListener("abort", interrupt));
    if (signal.aborted) interrupt();
    cleanup.defer(sandbox.events.on("died", (error) => fail(toFailure(error, []))));
    cleanup.defer(sandbox.events.on("output", (text) => keep(text)));
    cleanup.defer(sandbox.events.on("message", (message) => {
      if (message.type === "loaded") resolve({ kind: "module", ...message });
      else if (message.type === "failed") fail(message.error);
      else if (message.type === "text") keep(message.text);
      else if (message.type === "isScript") resolve({ kind: "script" });
      else if (message.type !== "call") return;
      else if (message.member === SUPPLIES_CALL || Object.hasOwn(READERS, message.member)) this.#answer(message);
      else resolve({ kind: "script" });
    }));
    const { params, fullyParallel = false } = settings;
    // That is much of our code, which loads while the process boots.
    const { MODULE_VOCABULARY } = await import("../calls/dialects.ts");
    sandbox.send({
      type: "load",
      code: bundle.code,
      params,
      secrets: [...redactorFor(settings).secrets],
      vocabulary: MODULE_VOCABULARY,
      fullyParallel,
      devices: /\bdevices\b/.test(bundle.code)
        ? (await import("../drivers/headless/devices.ts")).knownDevices()
        : undefined,
    });
    const loading = await promise;
    if (loading.kind !== "module") sandbox.kill();
    return loading;
  }

  async #answer({ id, member: name, args: given }: Extract<ScriptMessage, { type: "call" }>): Promise<void> {
    const { settings: { workspace, approvals, actionTimeout }, gates, sandbox } = this;
    if (name === SUPPLIES_CALL) {
      return sandbox.send({ type: "result", id, value: expectSupplies(actionTimeout) });
    }
    const context: FileScope = {
      workspace,
      gates,
      approvals,
      earlyReads: { claim: () => Promise.resolve({ speculation: "none" }) },
      recorder: { record: this.facts, noteFile: (_, path, found) => void this.reads.push(toFileRecord(path, found)) },
    };
    try {
      const args = await gates.admit({ name, args: z.array(z.unknown()).parse(given) });
      if (typeof args[0] !== "string") throw new TabspecError(`Cannot call ${name}: path is not a string`);
      const value = await gates.review(
        { name, args },
        READERS[name]!(await readFile(context, args[0], "read"), args[0]),
      );
      sandbox.send({ type: "result", id, value: toStored(value) });
    } catch (error) {
      const cause = error instanceof TabspecError ? explain(error) : messageOf(error);
      const message = cause.startsWith("Cannot ") ? cause : `Cannot read ${JSON.stringify(given)}: ${cause}`;
      sandbox.send({ type: "result", id, error: { name: "Error", message } });
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all([this.sandbox[Symbol.asyncDispose](), this.carried?.owned.disposeAsync()]);
  }
}
