/** Hands one run to the runner. */
import { UsageError } from "../../base/errors.ts";
import { statOf } from "../../base/stat_of.ts";
import { quote } from "../../base/text.ts";
import { isInside } from "../../base/workspace.ts";
import type { RunRecord } from "../../evidence/record.ts";
import type { Recorder } from "../../evidence/recorder.ts";
import type { EarlyReads } from "../../evidence/speculation/early_reads.ts";
import type { RunEvent } from "../../runner/events.ts";
import { findSpecs } from "../../runner/find_specs.ts";
import { sealed } from "../../evidence/seal.ts";
import { runRecordOf } from "../../runner/run_record.ts";
import type { Workbench } from "../../runner/session/workbench.ts";
import type { Settings } from "../../config/settings.ts";
import { HttpError } from "../http/answers.ts";
import type { RunRequest } from "../http/service.ts";
import type { NamedTab, NamedTabs } from "./named_tabs.ts";
import type { RunOutput } from "./run_output.ts";

export interface Work extends Pick<RunRequest, "code" | "spec" | "params"> {
  tab?: NamedTab;
  earlyReads?: EarlyReads;
  output: RunOutput;
  signal: AbortSignal;
}

export interface Done {
  record: RunRecord;
  folder: string;
}

/** @returns Its name in the workspace. @throws {HttpError} 400 */
export async function checkSpec(given: string, settings: Settings): Promise<string> {
  const { workspace } = settings;
  const refuse = (cause: string) =>
    new HttpError(400, `Cannot run ${quote(given)}: ${cause}`, "Name one spec file, by its path in the workspace");
  const path = workspace.absolute(given);
  // Before any look at the disk, which would tell what exists elsewhere.
  if (!isInside(workspace.root, path)) throw refuse("it is outside the workspace");
  try {
    workspace.resolve(given, "read", "run");
  } catch (error) {
    throw new HttpError(400, (error as Error).message, "Name one spec file, by its path in the workspace");
  }
  if (!statOf(path)?.isFile) throw refuse("there is no such file");
  try {
    return (await findSpecs([path], settings, workspace.root))[0]!.id;
  } catch (error) {
    throw error instanceof UsageError ? refuse("a spec is a .ts, .js or .mjs file") : error;
  }
}

function runSpec(workbench: Workbench, { spec, params, output, signal }: Work): Promise<Done> {
  const report = (event: RunEvent) => {
    if (event.type !== "specEnd" || !event.spec.cached) return;
    for (const display of event.spec.displays) if (display.type === "text") output.add(display.text);
  };
  const onStart = (recorder: Recorder) => output.follow(recorder);
  return workbench.runSpecs({ paths: [spec!], overrides: { params }, signal, report, onStart });
}

async function runCode(tabs: NamedTabs, { code, params, tab, earlyReads, output, signal }: Work): Promise<Done> {
  const { workbench } = tabs;
  const startedAt = new Date();
  const session = await (tab ? tabs.open(tab, signal, (note) => output.add(note)) : workbench.openTab({ signal }));
  try {
    const browser = await workbench.backend.version();
    const onStart = (recorder: Recorder) => output.follow(recorder);
    const { record } = await session.run({ code: code!, params, earlyReads, signal, onStart });
    return {
      // The folder is the tab's, and so are its files.
      record: sealed(runRecordOf([record], { driver: workbench.backend.name, startedAt, browser }), {}),
      folder: session.folder.path,
    };
  } finally {
    if (!tab) await workbench.closeTab(session);
  }
}

/** @throws If it could not begin. */
export function execute(tabs: NamedTabs, work: Work): Promise<Done> {
  return work.spec === undefined ? runCode(tabs, work) : runSpec(tabs.workbench, work);
}
