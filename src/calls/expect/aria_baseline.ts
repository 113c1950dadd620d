/** An ARIA template that is kept in a file among the spec's baselines. */
import { TabspecError } from "../../base/errors.ts";
import { decodeText, quote } from "../../base/text.ts";
import { BASELINE_WRITTEN } from "../../protocol/expect.ts";
import { checkWritable } from "../core/files.ts";
import type { OnTab } from "../core/scope.ts";
import { baselineFor, readBaseline, writeBaseline } from "./baselines.ts";
import { UPDATE } from "./screenshot_matcher.ts";

const PAUSE_MS = 100;
/** How much of the time limit the page gets to reach a template that may be replaced. The rest is for writing. */
const SHARE_FOR_WAITING = 0.7;

export interface Watching {
  name: string | undefined;
  isNot: boolean;
  limitMs: number;
  /** The element as a template, once it is there, and whether it matches `template`. */
  look(template?: string): Promise<{ text: string; matches: boolean }>;
}

/** Undefined as soon as the page matches `stored`. */
async function settledText({ progress }: OnTab, { limitMs, look }: Watching, stored?: string) {
  const notBefore = performance.now() + (stored ? limitMs * SHARE_FOR_WAITING : 0);
  let previous: string | undefined;
  while (true) {
    const { text, matches } = await look(stored);
    if (matches) return undefined;
    if (text === previous && performance.now() >= notBefore) return text;
    if (text !== previous) progress.obstacle = { reason: "no two snapshots in a row were alike" };
    previous = text;
    await progress.sleep(PAUSE_MS);
  }
}

/** Writes it first, where it is missing or to be updated. */
export async function storedTemplate(scope: OnTab, watching: Watching): Promise<string> {
  const { baselines, recorder, workspace } = scope;
  const { name, isNot } = watching;
  const baseline = baselineFor(scope, name, name === undefined ? ".aria.yml" : ".yml", { isPortable: true });
  let bytes = await readBaseline(scope, baseline);
  using noting = new DisposableStack();
  noting.defer(() => recorder.noteFile("baseline", baseline.path, bytes));

  const stored = bytes && decodeText(bytes).replaceAll("\r\n", "\n");
  if (isNot || !(baselines.update || (!bytes && baselines.onMissing !== "fail"))) {
    if (stored !== undefined) return stored;
    throw new TabspecError(`there is no baseline ${quote(baseline.path)}`, { next: `To write it, ${UPDATE}` });
  }
  const text = await settledText(scope, watching, stored?.trim() ? stored : undefined);
  if (text === undefined) return stored!;
  if (!text) throw new TabspecError("its snapshot is empty, so any page would match it");
  checkWritable(workspace, baseline.path);
  const written = recorder.redactor.body(new TextEncoder().encode(`${text}\n`));
  await writeBaseline(scope, baseline, written);
  bytes = written;
  if (baselines.onMissing === "write") {
    recorder.note(`Wrote the baseline ${baseline.path}`);
    return text;
  }
  const error = new TabspecError(`there was no baseline, so ${quote(baseline.path)} was written`, {
    next: "Look at it, and take out what may change. Then commit it and run again",
  });
  throw Object.assign(error, { name: BASELINE_WRITTEN });
}
