/** The library's tab, for an agent that explores a page in several short scripts. */
import { UsageError } from "../../base/errors.ts";
import type { Tools } from "../../calls/core/tools.ts";
import { checkOptions } from "../library_options.ts";
import { passedOrThrow } from "./errors.ts";
import type { ScriptResult } from "./result.ts";
import type { TabSession } from "./tab_session.ts";
import type { Workbench } from "./workbench.ts";

export interface RunScriptOptions {
  code: string;
  /** By default, the config's `timeout`. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** JSON values. They add to the config's. */
  params?: Record<string, unknown>;
  tools?: Tools;
}

const sessions = new WeakMap<AgentTab, TabSession>();

export class AgentTab implements AsyncDisposable {
  readonly #workbench: Workbench;

  constructor(workbench: Workbench, session: TabSession) {
    this.#workbench = workbench;
    sessions.set(this, session);
  }

  /** `headless://<id>` or `cmux://<surface>`. */
  get endpoint(): string {
    return sessions.get(this)!.tab.driver.endpoint;
  }

  get url(): string {
    return sessions.get(this)!.tab.mainFrame.url;
  }

  /** The run folder, which has a record for each script once the tab is closed. */
  get folder(): string {
    return sessions.get(this)!.folder.path;
  }

  get isClosed(): boolean {
    return sessions.get(this)!.isClosed;
  }

  /** Aborts any script, and ends the browser. A surface that was attached to stays open. */
  close(): Promise<void> {
    return this.#workbench[Symbol.asyncDispose]();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/**
 * Runs a script on `tab`, after any that is running there. The page and top-level variables stay for the next.
 *
 * @throws {ScriptTimeoutError} @throws {ScriptAbortError} @throws {ScriptError}
 */
export async function runScript(tab: AgentTab, options: RunScriptOptions): Promise<ScriptResult> {
  const session = sessions.get(tab);
  if (!session) {
    throw new UsageError("Cannot call runScript: its first argument is not a tab", { next: "Get one from openTab()" });
  }
  checkOptions("runScript", options);
  return passedOrThrow(await session.run(options), options.signal);
}
