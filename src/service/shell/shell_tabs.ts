/** What `tabspec exec` and `tabspec tabs` do, inside the background process. */
import { join, relative, resolve } from "node:path";
import { explain, messageOf, TabspecError, UsageError } from "../../base/errors.ts";
import { inert } from "../../base/terminal_text.ts";
import { plural } from "../../base/text.ts";
import { type Config, loadConfig } from "../../config/config.ts";
import { withAbsolutePaths } from "../../config/settings.ts";
import { SETTINGS } from "../../config/table.ts";
import { Redactor } from "../../evidence/redaction/redactor.ts";
import { MIN_SECRET_CHARS } from "../../evidence/redaction/secrets.ts";
import type { Workbench } from "../../runner/session/workbench.ts";
import { DEFAULT_OUTPUT_CHARS, limitReply } from "../mcp/limit.ts";
import { type Reply, scriptReply } from "../mcp/replies.ts";
import type { SaveRequest } from "../mcp/save/save_spec.ts";
import { DEFAULT_TAB_LIMITS, type TabLimits, Tabs } from "../mcp/tabs.ts";
import type { Address } from "./address.ts";
import { Benches } from "./benches.ts";
import { type LostTab, readLostTabs, writeLostTabs } from "./lost_tabs.ts";
import { inShellWords, type PicturePlace, SHELL_WORDS, withPicturesSaved } from "./reply_text.ts";
import { type Environment, refuseDifference, secretsOf, type Setup, setupOf } from "./setup.ts";
import type { Outcome } from "./wire.ts";

const KILLED = "the background process was killed";
/** For the command that started the process to make its call. */
const FIRST_CALL_MS = 30_000;

export interface Caller {
  cwd: string;
  env: Environment;
  /** Aborted when the command has gone. */
  signal: AbortSignal;
  readInput(): Promise<string>;
}

export interface ExecRequest {
  tab: string;
  /** Undefined to read it from standard input. */
  code: string | undefined;
  flags: Config;
  surface: string | undefined;
  /** They hold from this call on. */
  limits: Partial<TabLimits>;
  maxOutputChars: number;
}

export class ShellTabs implements AsyncDisposable {
  readonly #tabs: Tabs;
  readonly #benches: Benches;
  /** What a call's answer must not show. */
  readonly #redactors = new WeakMap<Caller, Redactor[]>();
  #calls = 0;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #noted: string | undefined;
  #hasEnded = false;

  /** @param onIdle Hears that there is no more reason to stay. */
  constructor(readonly address: Address, readonly onIdle: () => void) {
    this.#benches = new Benches(address.root);
    this.#tabs = new Tabs({ ...DEFAULT_TAB_LIMITS }, SHELL_WORDS, () => this.#settle());
    for (const [name, why] of readLostTabs(address)) this.#tabs.addLost(name, why);
    this.#idleTimer = setTimeout(onIdle, FIRST_CALL_MS);
  }

  #note(why: string): void {
    const lost: LostTab[] = this.#tabs.untold.map(([name, closedWhy]) => [name, closedWhy ?? why]);
    if (this.#hasEnded || this.#noted === JSON.stringify(lost)) return;
    writeLostTabs(this.address, lost);
    this.#noted = JSON.stringify(lost);
  }

  /** Tells the next process why the tabs that are open now are gone. */
  noteEnd(why: string): void {
    this.#note(why);
    this.#hasEnded = true;
  }

  /** After each call, and each time that a tab opens or closes. */
  #settle(): Promise<unknown> {
    this.#note(KILLED);
    const { inUse, limits: { idleMs }, hasScripts } = this.#tabs;
    const released = this.#benches.releaseOthers(inUse);
    clearTimeout(this.#idleTimer);
    // Closed tabs' scripts are kept for a while, so that they can still be saved.
    if (!this.#calls && !inUse.length && (idleMs || !hasScripts)) {
      this.#idleTimer = setTimeout(this.onIdle, hasScripts ? idleMs : 0);
    }
    return released;
  }

  #hideFrom(caller: Caller, names: string[], values: Setup["variables"]): void {
    const secrets = names.map((name): [string, string] => [name, values.get(name) ?? ""])
      .filter(([, value]) => [...value.trim()].length >= MIN_SECRET_CHARS);
    if (secrets.length) {
      this.#redactors.set(caller, [...this.#redactors.get(caller) ?? [], new Redactor(new Map(secrets))]);
    }
  }

  #redact(caller: Caller, text: string): string {
    return (this.#redactors.get(caller) ?? []).reduce((rest, redactor) => redactor.prose(rest), text);
  }

  /** Makes one call, and turns its failure into an outcome too. */
  async serve(
    caller: Caller,
    call: () => Promise<Outcome> | Outcome,
    exitCodeOf: (error: unknown) => number,
  ): Promise<Outcome> {
    clearTimeout(this.#idleTimer);
    this.#calls++;
    try {
      const { output = "", code } = await call();
      return { output: inert(output), code };
    } catch (error) {
      const text = error instanceof TabspecError ? inShellWords(explain(error)) : messageOf(error);
      return { error: inert(this.#redact(caller, text)), code: exitCodeOf(error) };
    } finally {
      this.#calls--;
      await this.#settle();
    }
  }

  async #outcomeOf(caller: Caller, reply: Reply, place: PicturePlace, maxChars: number): Promise<Outcome> {
    const texts = await withPicturesSaved(reply.blocks.filter(Boolean), place);
    // Before the cut, which could leave half of a secret.
    const blocks = limitReply(texts.map((text) => this.#redact(caller, text)), maxChars);
    return { output: blocks.join("\n"), code: reply.isError ? 1 : 0 };
  }

  /** @throws {EnvironmentError} @throws {UsageError} */
  async exec(request: ExecRequest, caller: Caller): Promise<Outcome> {
    const { tab, surface, flags: { timeout, params, ...flags } } = request;
    const { env, signal } = caller;
    this.#hideFrom(caller, flags.secrets ?? [], new Map(Object.entries(env)));
    const code = request.code ?? await caller.readInput();
    if (!code.trim()) throw new UsageError("Cannot run the script: it is empty", { next: "See tabspec exec --help" });
    const { config } = await loadConfig(this.address.root);
    const setup = setupOf(withAbsolutePaths(flags, caller.cwd), config, env);
    this.#hideFrom(caller, config.secrets ?? [], setup.variables);
    const timeoutMs = timeout ?? config.timeout ?? SETTINGS.timeout.default;

    const runOn = (offered: Workbench) => {
      // Another call may have opened the tab meanwhile.
      const workbench = this.#tabs.openOn(tab) ?? offered;
      const kept = this.#benches.setupOf(workbench);
      this.#hideFrom(caller, secretsOf(kept), kept.variables);
      refuseDifference(tab, { setup: kept, settings: workbench.settings }, { setup, env });
      Object.assign(this.#tabs.limits, request.limits);
      return this.#tabs.run(tab, { workbench, code, params, timeoutMs, surface, signal });
    };
    this.#tabs.refuseIfLost(tab);
    const open = this.#tabs.openOn(tab);
    const result = await (open ? runOn(open) : this.#benches.lend(setup, caller, runOn));
    // The caller is still there, so it is this process that is ending.
    if (result.record.status === "interrupted") signal.throwIfAborted();

    const reply = scriptReply(tab, result, result.folder);
    if (reply.isError) {
      reply.blocks = reply.blocks.map((block) => typeof block === "string" ? inShellWords(block) : block);
    }
    const place = { folder: join(result.folder, "pictures"), prefix: `script-${result.script.number}` };
    return await this.#outcomeOf(caller, reply, place, request.maxOutputChars);
  }

  list(): Outcome {
    return { output: this.#tabs.describe(), code: 0 };
  }

  /** @throws {UsageError} */
  async close(tab: string): Promise<Outcome> {
    return { output: await this.#tabs.close(tab), code: 0 };
  }

  /** It forgets their scripts too, so the process ends. */
  async closeAll(): Promise<Outcome> {
    return { output: `Closed ${plural(await this.#tabs.clear(), "tab")}`, code: 0 };
  }

  /** @param request Its path is relative to the caller's folder. @throws {EnvironmentError} @throws {UsageError} */
  async save(
    tab: string,
    { timeout, ...request }: Omit<SaveRequest, "signal"> & Pick<Config, "timeout">,
    caller: Caller,
  ): Promise<Outcome> {
    const { root } = this.address;
    const { history, workbench } = this.#tabs.historyOf(tab);
    const kept = this.#benches.setupOf(workbench);
    this.#hideFrom(caller, secretsOf(kept), kept.variables);
    // The spec is proved under the config that it will be run with.
    const { config } = await loadConfig(root);
    const today = setupOf({ ...kept.flags, ...timeout && { timeout } }, config, caller.env);
    const setup = { ...today, variables: new Map([...today.variables, ...kept.variables]) };
    const path = relative(root, resolve(caller.cwd, request.path));
    const { saveSpec } = await import("../mcp/save/save_spec.ts");
    const reply = await this.#benches.lend(
      setup,
      caller,
      (workbench) => saveSpec(workbench, history, { ...request, path, signal: caller.signal }),
    );
    const blocks = reply.blocks.map((block) => typeof block === "string" ? inShellWords(block) : block);
    const place = { folder: join(reply.folder ?? join(root, ".tabspec"), "pictures"), prefix: "draft" };
    return await this.#outcomeOf(caller, { ...reply, blocks }, place, DEFAULT_OUTPUT_CHARS);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await using _benches = this.#benches;
    await this.#tabs[Symbol.asyncDispose]();
  }
}
