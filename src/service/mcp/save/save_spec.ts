/** Keeps a tab's successful scripts as a spec, if that passes from a clean start. */
import { basename, dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { messageOf, UsageError } from "../../../base/errors.ts";
import { statOf } from "../../../base/stat_of.ts";
import { plural, quote } from "../../../base/text.ts";
import { Workspace } from "../../../base/workspace.ts";
import type { RefUse } from "../../../calls/core/ref_use.ts";
import type { SpecRecord } from "../../../evidence/record.ts";
import { SPEC_NAME } from "../../../runner/find_specs.ts";
import type { Workbench } from "../../../runner/session/workbench.ts";
import { failureBlocks, type Reply, valueText } from "../replies.ts";
import type { History, RanScript } from "../tabs.ts";
import { joinScripts } from "./join.ts";
import { withoutOrigin, withoutSecrets } from "./literals.ts";

export interface SaveRequest {
  path: string;
  overwrite?: boolean;
  /** By default, all that passed. */
  scripts?: number[];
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
  if (existing && !overwrite) throw refuse("the file exists", "Choose another path, or pass overwrite: true");
  return { id, file };
}

function choose({ scripts }: History, numbers: number[] | undefined): RanScript[] {
  const passed = scripts.filter(({ status }) => status === "passed");
  if (!passed.length) {
    throw new UsageError("Cannot save a spec: no script has passed on this tab", { next: "Call run_script first" });
  }
  const wrong = numbers?.find((wanted) => !passed.some(({ number }) => number === wanted));
  if (wrong === undefined) return passed.filter(({ number }) => numbers?.includes(number) ?? true);
  throw new UsageError(`Cannot save script ${wrong}: it is not one that passed on this tab`, {
    next: `Choose among ${passed.map(({ number }) => number).join(", ")}`,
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

function adviceFor({ scripts }: History, chosen: RanScript[]): string {
  const omitted = scripts.filter((script) =>
    script.number < chosen.at(-1)!.number && !chosen.includes(script) && (script.hasActed || script.status === "passed")
  ).map(({ number, status }) => `script ${number} (${status === "passed" ? "not chosen" : "did not pass"})`);
  return [
    omitted.length
      ? `It may rely on what was done by ${omitted.join(", ")}, which it leaves out.`
      : "It may rely on the pauses between scripts, or on state that a clean tab lacks, such as a login.",
    "Nothing was written, and the tab and its scripts are as they were.",
    "Next: Run the mended steps on a new tab and save that, or choose other `scripts`",
  ].join("\n");
}

function remarksOn(spec: SpecRecord, code: string, last: RanScript, { redactor }: History, refs: RefUse[]): string[] {
  const password = redactor?.passwords.latest;
  return [
    refs.length > 0 &&
    `It still has ${plural(refs.length, "use")} of refs, which it works out as it runs. They led to the same elements`,
    !isDeepStrictEqual(spec.value, last.value) &&
    `It returned ${valueText(spec.value)}, where script ${last.number} returned ${valueText(last.value)}`,
    !!password && code.includes(JSON.stringify(password).slice(1, -1)) &&
    'The file holds a typed password. Declare it with --secret, and use secret("NAME")',
    ...spec.notes,
  ].flatMap((remark) => remark ? `Note: ${remark}` : []);
}

/** @throws {UsageError} @throws {EnvironmentError} */
export async function saveSpec(
  workbench: Workbench,
  history: History,
  request: SaveRequest,
): Promise<Reply & { folder: string }> {
  const { workspace, params: configured } = workbench.settings;
  const { id } = destinationOf(workspace.root, request);
  const chosen = choose(history, request.scripts);
  // A surface that was attached to had a page already.
  const opening = history.startUrl !== "about:blank" && !chosen[0]!.beganByNavigating
    ? [{ number: 0, code: `await tab.goto(${JSON.stringify(history.startUrl)});`, params: {}, refs: [] }]
    : [];
  const joined = joinScripts([...opening, ...chosen], { id, configured });
  const code = withoutSecrets(withoutOrigin(joined.code, history.servedAt), history.redactor!);

  const used: RefUse[] = [];
  const { signal } = request;
  const { record, folder } = await workbench.tryDraft({ id, code, signal, onRefUse: (use) => used.push(use) });
  signal.throwIfAborted();
  const spec = record.specs[0]!;
  const shown = history.redactor!.text(code).trimEnd();
  const fault = spec.status === "passed" ? doubtAbout(spec, chosen, used, joined.refsLeft) : "it does not pass";
  if (fault) {
    const headline = `Not saved: from a clean start, ${fault}.\n${adviceFor(history, chosen)}`;
    return { isError: true, folder, blocks: [headline, ...failureBlocks(spec, folder, false), `The draft:\n${shown}`] };
  }

  // The file may have come while the draft ran.
  const { file } = destinationOf(workspace.root, request);
  await Deno.mkdir(dirname(file), { recursive: true });
  await Deno.writeTextFile(file, code, { createNew: !request.overwrite });
  const headline = `Saved ${id} from ${chosen.length === 1 ? "script" : "scripts"} ${
    chosen.map(({ number }) => number).join(", ")
  }. It passed from a clean start.`;
  const remarks = remarksOn(spec, code, chosen.at(-1)!, history, used);
  return { folder, blocks: [[headline, ...remarks, `Run: ${workspace.nameOf(folder)}`].join("\n"), shown] };
}
