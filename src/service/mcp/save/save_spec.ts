/** Keeps what worked on a tab as a spec, and runs that once from a clean start. */
import { basename, dirname } from "node:path";
import { messageOf, UsageError } from "../../../base/errors.ts";
import { statOf } from "../../../base/stat_of.ts";
import { quote } from "../../../base/text.ts";
import { Workspace } from "../../../base/workspace.ts";
import type { RefUse } from "../../../calls/core/ref_use.ts";
import type { SpecRecord } from "../../../evidence/record.ts";
import { SPEC_NAME } from "../../../runner/find_specs.ts";
import type { Workbench } from "../../../runner/session/workbench.ts";
import { failureBlocks, type Reply } from "../replies.ts";
import type { History, RanScript } from "../tabs.ts";
import { adviceFor, notesOn, remarksOnTrial, sourcesOf } from "./answer.ts";
import { draftOf } from "./draft.ts";
import { tookEffect } from "./failed.ts";

export interface SaveRequest {
  path: string;
  overwrite?: boolean;
  /** By default, all that passed or took effect. */
  scripts?: number[];
  /** By default, a script. */
  as?: "script" | "module";
  /** Whether to run it once. By default, yes. */
  verify?: boolean;
  signal: AbortSignal;
}

/** What the config opens to scripts is not open to this. */
function destinationOf(root: string, { path, overwrite }: SaveRequest): { id: string; file: string } {
  const refuse = (reason: string, next: string) => new UsageError(`Cannot save ${quote(path)}: ${reason}`, { next });
  const example = 'Use a path such as "specs/checkout.spec.ts"';
  const workspace = new Workspace(root);
  let file: string;
  try {
    file = workspace.resolve(path, "write", "save");
  } catch (error) {
    throw new UsageError(messageOf(error), { next: example });
  }
  const id = workspace.nameOf(file);
  if (![path, file].every((name) => SPEC_NAME.test(basename(name)))) {
    throw refuse("a spec's name ends in .spec.ts, .spec.js or .spec.mjs", example);
  }
  if (id.split("/").includes("node_modules")) throw refuse("it is inside node_modules", example);
  const existing = statOf(file);
  if (existing?.isDirectory) throw refuse("it is a folder", example);
  if (existing && !overwrite) throw refuse("the file exists", "Choose another path, or ask to overwrite it");
  return { id, file };
}

function choose({ scripts }: History, numbers: number[] | undefined): RanScript[] {
  const usable = scripts.filter(({ status, calls }) => status === "passed" || calls.some(tookEffect));
  if (!usable.length) {
    throw new UsageError("Cannot save a spec: no script has passed or taken effect on this tab", {
      next: "Run a script on it first",
    });
  }
  const wrong = numbers?.find((wanted) => !usable.some(({ number }) => number === wanted));
  if (wrong === undefined && numbers?.length !== 0) {
    return usable.filter(({ number }) => numbers?.includes(number) ?? true);
  }
  const problem = wrong === undefined
    ? "a spec: the list of scripts is empty"
    : `script ${wrong}: it is not one that passed or took effect on this tab`;
  throw new UsageError(`Cannot save ${problem}`, {
    next: `Choose among ${usable.map(({ number }) => number).join(", ")}`,
  });
}

function navigates({ steps }: Pick<SpecRecord, "steps">): boolean {
  return steps.some(({ about, error }) => about === "destination" && !error);
}

/** A spec may pass and still not have done what the scripts did. */
function doubtAbout(spec: SpecRecord, chosen: RanScript[], used: RefUse[], expected: RefUse[]): string | undefined {
  if (!navigates(spec) && chosen.some(({ url }) => url !== "about:blank")) {
    return "it never opens a page, so it ran on a blank one";
  }
  const targetOf = ({ route }: RefUse) => route?.map(({ best }) => best).join(" >> ") ?? "nothing";
  const stray = used.find((use) => !expected.some((known) => targetOf(known) === targetOf(use)));
  return stray &&
    `the ref e${stray.ref}, which could not be replaced by a selector, led to another element (${targetOf(stray)})`;
}

/**
 * @returns With the folder of the trial run, if there was one.
 * @throws {UsageError} @throws {EnvironmentError}
 */
export async function saveSpec(
  workbench: Workbench,
  history: History,
  request: SaveRequest,
): Promise<Reply & { folder?: string }> {
  const { workspace, params: configured } = workbench.settings;
  const { signal, as = "script", verify = true } = request;
  const { id, file } = destinationOf(workspace.root, request);
  const chosen = choose(history, request.scripts);
  const draft = draftOf(history, chosen, { id, configured, as });
  const { code, asked } = draft;
  signal.throwIfAborted();
  await Deno.mkdir(dirname(file), { recursive: true });
  await Deno.writeTextFile(file, code, { createNew: !request.overwrite });

  const saved = `Saved ${id} from ${sourcesOf(chosen)}`;
  const notes = notesOn(draft, id);
  const shown = history.redactor!.text(code).trimEnd();
  if (!verify) return { blocks: [[`${saved}. It has not been run.`, ...notes].join("\n"), shown] };

  const used: RefUse[] = [];
  const valuesOf = (wanted: string) =>
    asked.filter(({ kind }) => kind === wanted).map(({ name, value }) => [name, value] as const);
  const { record, folder } = await workbench.tryDraft({
    ...{ id, code, signal, secrets: new Map(valuesOf("secret")), params: Object.fromEntries(valuesOf("param")) },
    onRefUse: (use) => used.push(use),
  });
  signal.throwIfAborted();
  const spec = record.specs.find(({ status }) => status !== "passed") ?? record.specs[0]!;
  const run = `Run: ${workspace.nameOf(folder)}`;
  const fault = spec.status === "passed" ? doubtAbout(spec, chosen, used, draft.refsLeft) : "it fails";
  if (fault) {
    const lines = [`${saved}, but from a clean start ${fault}.`, ...adviceFor(history, chosen), ...notes, run];
    return { isError: true, folder, blocks: [lines.join("\n"), ...failureBlocks(spec, folder, false), shown] };
  }
  const remarks = remarksOnTrial(spec, chosen.at(-1)!, used);
  return { folder, blocks: [[`${saved}. It passed from a clean start.`, ...notes, ...remarks, run].join("\n"), shown] };
}
