/** Uses the tools that we put in a page to stand in for what cmux lacks, such as input. */
import type { Progress } from "../../base/progress.ts";
import { MAIN_FRAME } from "../../page/cmux/wire.ts";
import type { InputEvent } from "../../page/input_events.ts";
import { DocumentGoneError } from "../../tab/driver.ts";
import type { PageChannel } from "./channel.ts";
import { toolsScript } from "./scripts.ts";

/** Few enough that a slow page handles them well within cmux's limit for a script. */
const EVENTS_PER_REQUEST = 200;

/** Splits input at its pauses, which are spent here rather than in the page. */
function* toBatches(
  events: readonly InputEvent[],
): Generator<{ batch: InputEvent[]; pauseMs?: number; isLast?: true }> {
  let batch: InputEvent[] = [];
  for (const event of events) {
    if (event.type === "pause" || batch.length === EVENTS_PER_REQUEST) {
      yield { batch, pauseMs: event.type === "pause" ? event.ms : undefined };
      batch = [];
    }
    if (event.type !== "pause") batch.push(event);
  }
  yield { batch, isLast: true };
}

export class PageTools {
  /** The document that has our tools. */
  #installedIn: string | undefined;

  constructor(readonly channel: () => PageChannel) {}

  /** @returns Undefined, with nothing done, if the document is no longer `doc`. */
  async use(progress: Progress, call: string, doc: string): Promise<string | undefined> {
    const job = `${toolsScript(this.#installedIn === doc)}.${call}`;
    const answer = await this.channel().runInAgent(progress, job, MAIN_FRAME, doc);
    if (answer !== undefined) this.#installedIn = doc;
    return answer;
  }

  /** @param then An expression to run after the last event, whose value is the result. */
  async input(progress: Progress, events: readonly InputEvent[], then: string): Promise<string | undefined> {
    // What was checked is in that document. In any other, the input would hit something else.
    const doc = this.channel().lastJobDoc || this.channel().doc;
    let hasBegun = false;
    for (const { batch, pauseMs, isLast } of toBatches(events)) {
      const call = `input(${JSON.stringify(batch)}, () => ${isLast ? `(${then})` : '""'})`;
      const answer = await this.use(progress, call, doc).catch((error) => {
        if (!(error instanceof DocumentGoneError)) throw error;
        // Input that made the page leave at once has been delivered.
        if (isLast || this.channel().doc !== doc) return null;
        throw error;
      });
      if (answer === undefined && !hasBegun) throw new DocumentGoneError();
      if (isLast || answer === undefined || answer === null) return answer || undefined;
      hasBegun = true;
      if (pauseMs) await progress.sleep(pauseMs);
    }
  }
}
