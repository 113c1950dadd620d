/**
 * Reaches frames by the REPL's own ids, and follows those that the top document cannot see into. The hook names all
 * frames, so the two are matched by their places in the tree.
 */
import * as z from "zod";
import { assetText } from "../../../base/assets.ts";
import { Changes, Emitter } from "../../../base/emitter.ts";
import { TabspecError } from "../../../base/errors.ts";
import { attemptWithin, Progress } from "../../../base/progress.ts";
import { HOOK_GLOBAL, type Line, type Mail } from "../../../page/cmux/wire.ts";
import type { FrameReport, NativeCall } from "../../../page/repl/wire.ts";
import { unsupported } from "../../../tab/capabilities.ts";
import { DocumentGoneError, type Driver, FrameGoneError, type PageScript } from "../../../tab/driver.ts";
import { parseLine } from "../inbox.ts";
import { CmuxError } from "../socket/mod.ts";
import { hasCode } from "../surface.ts";
import type { TabClient } from "./tab_client.ts";

const REPORT_PATIENCE_MS = 1000;
/** Between two looks at the frames: at first after a change, and at most. */
const LOOK_MS = { least: 20, most: 500 };

const nativeFrames = z.array(z.object({ frameId: z.string(), parentFrameId: z.string().nullish() }));
const reportSchema: z.ZodType<FrameReport> = z.object({
  path: z.array(z.number()),
  doc: z.string(),
  url: z.string(),
  name: z.string(),
  state: z.enum(["loading", "interactive", "complete"]),
  leavings: z.number(),
});

function evaluation(frameId: string, world: string, expression: string): NativeCall {
  return ["frame.evaluate", { frameId, world, source: `async () => (${expression})`, args: [], awaitPromise: true }];
}

/** An expression for our world of any frame. */
export function frameTools(): string {
  return `(self.__tabspecFrame ??= ${assetText("repl_frame.js")})`;
}

/** What the hook would have logged between two reports of a frame. */
function linesBetween(frame: string, before: FrameReport | undefined, now: FrameReport): Line[] {
  const { url, state } = now;
  const same = before?.doc === now.doc ? before : undefined;
  const lines: Line[] = [];
  if (!same) lines.push({ type: "commit", frame, url, at: 0, status: 0, isFetched: true, mayBeNewView: false });
  if (same && same.url !== url) lines.push({ type: "moved", frame, url });
  if (state !== "loading" && state !== same?.state) {
    lines.push({ type: "state", frame, state: state === "complete" ? "load" : "domcontentloaded" });
  }
  if (now.leavings > (same?.leavings ?? 0)) lines.push({ type: "leaving", frame, url: "", isSure: true });
  return lines;
}

export class ForeignFrames implements Disposable {
  readonly events: Emitter<{ line: Line; frames: Mail["frames"] }> = new Emitter();
  #tree: Mail["frames"] = [];
  /** By the hook's id. */
  readonly #known = new Map<string, FrameReport & { nativeId: string }>();
  readonly #changes = new Changes();
  #changedAt = 0;
  #surveys = 0;
  #latestApplied = 0;
  #isWatching = false;
  readonly #life = new Progress();

  /** @param tab Its `refresh` brings the hook's list of frames up to date. */
  constructor(readonly client: TabClient, readonly tab: Pick<Driver, "refresh">) {}

  has(frameId: string): boolean {
    return this.#tree.some(({ id, isForeign }) => id === frameId && isForeign);
  }

  get isEmpty(): boolean {
    return !this.#tree.some(({ isForeign }) => isForeign);
  }

  childAt(parentId: string, index: number): string | undefined {
    return this.#tree.find((frame) => frame.parentId === parentId && frame.index === index)?.id;
  }

  onFrames(tree: Mail["frames"]): void {
    if (JSON.stringify(tree) === JSON.stringify(this.#tree)) return;
    this.#tree = tree;
    for (const id of this.#known.keys()) if (!tree.some((frame) => frame.id === id)) this.#known.delete(id);
    this.#announce();
    if (!this.#isWatching) this.#watch();
  }

  #announce(): void {
    const frames = this.#tree.map((frame) => {
      const { url, name } = (frame.isForeign && this.#known.get(frame.id)) || frame;
      return { ...frame, url, name: name || frame.name };
    });
    this.events.emit("frames", frames);
    this.#changedAt = performance.now();
    this.#changes.notify();
  }

  async #watch(): Promise<void> {
    this.#isWatching = true;
    while (!this.isEmpty && !this.#life.signal.aborted) {
      await this.survey(this.#life, true).catch(() => {});
      const pauseMs = Math.min(LOOK_MS.least + (performance.now() - this.#changedAt) / 4, LOOK_MS.most);
      await this.#life.sleep(pauseMs, this.#changes.next()).catch(() => {});
    }
    this.#isWatching = false;
  }

  /** Asks each frame where it is and what it shows. One that is busy or between documents stays as it was. */
  async survey(progress: Progress, isStanding = false): Promise<void> {
    const [number, tree] = [++this.#surveys, this.#tree];
    const ask = (call: NativeCall) =>
      attemptWithin(REPORT_PATIENCE_MS, (patience) => this.client.call(patience, call, isStanding), progress.signal);
    const listed = nativeFrames.parse(await ask(["frames.list", {}]) ?? []).filter((frame) => frame.parentFrameId);
    const reports = await Promise.all(listed.map(async ({ frameId }) => {
      const answer = await ask(evaluation(frameId, "agent", `${frameTools()}.report()`));
      const report = reportSchema.safeParse(answer).data;
      return report ? [{ ...report, nativeId: frameId }] : [];
    }));
    progress.signal.throwIfAborted();
    if (number < this.#latestApplied || tree !== this.#tree) return;
    this.#latestApplied = number;
    const logs: Promise<void>[] = [];
    for (const report of reports.flat()) {
      if (report.path.includes(-1)) continue;
      const id = report.path.reduce<string | undefined>((at, index) => at && this.childAt(at, index), tree[0]?.id);
      if (id) this.#apply(id, report);
      if (id && this.has(id)) logs.push(this.#takeLog(id, report.nativeId, isStanding));
    }
    await attemptWithin(REPORT_PATIENCE_MS, () => Promise.allSettled(logs), progress.signal);
  }

  #apply(id: string, report: FrameReport & { nativeId: string }): void {
    const before = this.#known.get(id);
    this.#known.set(id, report);
    const lines = this.has(id) ? linesBetween(id, before, report) : [];
    if (lines.length) this.#announce();
    for (const line of lines) this.events.emit("line", line);
  }

  /** Its answer counts however late it comes, since the frame has given those lines away. */
  async #takeLog(id: string, nativeId: string, isStanding: boolean): Promise<void> {
    const call = evaluation(nativeId, "page", `self.${HOOK_GLOBAL}?.takeLog?.() ?? []`);
    const texts = z.array(z.string()).parse(await this.client.call(this.#life, call, isStanding));
    if (texts.length) this.#changedAt = performance.now();
    for (const line of texts.flatMap(parseLine)) {
      this.events.emit("line", "frame" in line ? { ...line, frame: id } : line);
    }
  }

  async #catchUp(progress: Progress): Promise<void> {
    await this.tab.refresh(progress);
    await this.survey(progress);
  }

  #frame(frameId: string): Mail["frames"][number] {
    const frame = this.#tree.find(({ id }) => id === frameId);
    if (!frame) throw new FrameGoneError();
    return frame;
  }

  async evaluate(progress: Progress, { frameId, world, expression, firesEvents }: PageScript): Promise<string> {
    // The reports of a frame that the hook sees into are not kept up.
    if (!this.has(frameId)) await this.survey(progress);
    const { nativeId, doc } = await progress.poll(async (count) => {
      if (count) await this.#catchUp(progress);
      if (this.#frame(frameId).index === -1) throw unsupported("crossOriginFrames");
      return this.#known.get(frameId);
    });
    const run = async (world: string, expression: string) => {
      using pending = new Progress(progress.signal);
      const answer = this.client.call(pending, evaluation(nativeId, world, expression));
      return await Promise.race([answer, this.#outlast(pending, frameId, doc)]).finally(() => pending.abort(null));
    };
    try {
      const value = z.string().parse(await run(world, `${expression}\n`));
      if (firesEvents || world === "page") {
        await run("agent", `${frameTools()}.linger()`).catch(() => {});
        await this.#catchUp(progress);
      }
      return value;
    } catch (error) {
      if (!(error instanceof CmuxError || error instanceof DocumentGoneError)) throw error;
      await this.#catchUp(progress);
      this.#frame(frameId);
      const isThrown = hasCode(error, "evaluation") && this.#known.get(frameId)?.doc === doc;
      throw isThrown ? new TabspecError(`the page threw ${error.message}`) : new DocumentGoneError();
    }
  }

  /** Rejects once a document is gone and has had time for a last answer, which may never come. */
  async #outlast(progress: Progress, frameId: string, doc: string): Promise<never> {
    await progress.until(this.#changes, () => this.#known.get(frameId)?.doc !== doc);
    await progress.sleep(LOOK_MS.most);
    throw new DocumentGoneError();
  }

  [Symbol.dispose](): void {
    this.#life.abort(new TabspecError("the tab was closed"));
  }
}
