/** `page.clock`. There is one for each context, and each new document starts from what it says by then. */
import * as z from "zod";
import { assetText } from "../../base/assets.ts";
import { TabspecError } from "../../base/errors.ts";
import type { Context } from "../../browser/context.ts";
import { CLOCK_GLOBAL, type ClockState } from "../../page/protocol.ts";
import type { Arguments, Parameters } from "../core/arguments.ts";
import { type Call, type Calls, onContext } from "../core/call.ts";
import { milliseconds } from "../core/parameters.ts";
import type { OnContext } from "../core/scope.ts";
import { addInitScript, inEveryFrame } from "./all_frames.ts";

const states = new WeakMap<Context, ClockState>();

const time = z.union([z.number(), z.string(), z.date()]).transform((given) => new Date(given).getTime())
  .pipe(z.number("expected a date"));
const ticks = z.union([
  milliseconds,
  z.string().regex(/^(\d\d?:){0,2}\d\d?$/).transform((text) =>
    text.split(":").reduce((total, part) => total * 60 + Number(part), 0) * 1000
  ),
], 'expected milliseconds, or a text such as "08", "01:00" or "02:34:10"');

/** @param change Gives the next state from the present one, and the code that takes a document there if `set` does not. */
function changing<P extends Parameters>(
  parameters: P,
  change: (now: ClockState, args: Arguments<P>) => ClockState & { by?: string },
): Call<OnContext> {
  return onContext({
    effect: "acts",
    isLong: true,
    verb: "set the clock",
    parameters,
    async run(given, args) {
      const [scope, real] = [{ ...given, tab: undefined }, Date.now()];
      const setTo = (state: ClockState) => `${CLOCK_GLOBAL}.set(${JSON.stringify(state)})`;
      if (!states.has(scope.context)) {
        const state = { time: real, flowsSince: real };
        states.set(scope.context, state);
        const install = `globalThis.${CLOCK_GLOBAL} ??= ${assetText("page_clock.js")}; ${setTo(state)}`;
        await Promise.all([addInitScript(scope, install), inEveryFrame(scope, install)]);
      }
      const { time, flowsSince, fixed } = states.get(scope.context)!;
      const now = flowsSince === undefined
        ? { time, fixed }
        : { time: time + real - flowsSince, flowsSince: real, fixed };
      const { by, ...next } = change(now, args);
      states.set(scope.context, next);
      await addInitScript(scope, setTo(next));
      await inEveryFrame(scope, `void await ${by ? `${CLOCK_GLOBAL}.${by}` : setTo(next)}`);
    },
  });
}

function advancing(how: "runFor" | "fastForward"): Call<OnContext> {
  return changing({ ticks }, (now, { ticks }) => ({ ...now, time: now.time + ticks, by: `${how}(${ticks})` }));
}

export const CLOCK: Calls<OnContext> = {
  "clock.install": changing(
    { start: z.strictObject({ time: time.optional() }).prefault({}) },
    (now, { start }) => ({ ...now, time: start.time ?? now.time }),
  ),
  "clock.setSystemTime": changing({ time }, (now, { time }) => ({ ...now, time, fixed: undefined })),
  "clock.setFixedTime": changing({ time }, (now, { time }) => ({ ...now, time, fixed: time })),
  "clock.runFor": advancing("runFor"),
  "clock.fastForward": advancing("fastForward"),
  "clock.pauseAt": changing({ time }, (now, { time }) => {
    if (time < now.time) {
      throw new TabspecError("Cannot fast-forward to the past", { next: "Install the clock at an earlier time" });
    }
    return { time, fixed: now.fixed, by: `pauseAt(${time})` };
  }),
  "clock.resume": changing({}, (now) => ({ ...now, flowsSince: Date.now() })),
};
