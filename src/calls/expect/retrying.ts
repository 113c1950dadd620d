/** `expect.poll` and `toPass`: one step, within which the script's own function is tried again and again. */
import * as z from "zod";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { type Call, type Calls, onSpec } from "../core/call.ts";
import { milliseconds, options, scriptFunction } from "../core/parameters.ts";
import type { CallScope } from "../core/scope.ts";
import { unnamedCounts } from "./baselines.ts";
import { ASSERTS, VERB } from "./matcher.ts";

const INTERVALS_MS = [100, 250, 500, 1000];

/** The function throws to be tried again, gives true when the assertion holds, and false when it never will. */
function retrying(title: string): Call<CallScope> {
  const parameters = { fn: scriptFunction, options: options({ intervals: z.array(milliseconds).optional() }) };
  return onSpec({
    ...ASSERTS,
    about: "retrying",
    enclosesCalls: true,
    parameters,
    async run(scope, { fn, options }) {
      const { progress, notes, label, recorder: { record } } = scope;
      const intervals = options.intervals?.length ? options.intervals : INTERVALS_MS;
      const unnamedCount = unnamedCounts.get(record) ?? 0;
      let lastFailure = "";
      notes.reword = (message) => `${message.replace(`Cannot ${VERB} ${label}`, `${title} failed`)}${lastFailure}`;
      for (let count = 0;; count++) {
        // Each try compares with the same baselines.
        unnamedCounts.set(record, unnamedCount);
        const holds = await progress.race(fn.invoke()).catch((error) => {
          progress.signal.throwIfAborted();
          lastFailure = `\nThe last try: ${messageOf(error).replace(/^the predicate threw (Error: )?/, "")}`;
          progress.obstacle = { reason: "no try passed" };
        });
        if (holds) return;
        if (holds === false) throw new TabspecError("its function threw");
        await progress.sleep(intervals[count] ?? intervals.at(-1)!);
      }
    },
  });
}

export const RETRYING_CALLS: Calls<CallScope> = {
  "expect.poll": retrying("expect.poll()"),
  "expect.toPass": { ...retrying("expect(…).toPass()"), isLong: true },
};
