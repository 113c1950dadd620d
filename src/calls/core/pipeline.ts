/** Takes one call from its arguments to its recorded result. Each stage reads the call's traits, and never its name. */
import { checkArguments } from "./stages/arguments.ts";
import { askGates } from "./stages/gates.ts";
import { keepPace } from "./stages/pace.ts";
import { findPlace } from "./stages/place.ts";
import { record } from "./stages/record.ts";
import { watchRefs } from "./stages/refs.ts";
import type { Begun, Stage } from "./stages/stage.ts";
import { takeStates } from "./stages/states.ts";
import { keepTime } from "./stages/time.ts";
import { trace } from "./stages/trace.ts";
import { hideTypedText } from "./stages/typing.ts";

type Run<Call> = (call: Call) => Promise<unknown>;

/** Joins stages, so that one which needs what no earlier one adds does not compile. */
class Pipeline<Has> {
  constructor(readonly endingIn: (rest: Run<Has>) => Run<Begun>) {}

  through<Adds extends object>(stage: Stage<Has, Adds>): Pipeline<Has & Adds> {
    return new Pipeline((rest) =>
      this.endingIn(async (call) => await stage(call, (adds) => rest({ ...call, ...adds })))
    );
  }
}

/** @returns The call's result, as the script is sent it. @throws {TabspecError} */
export const performCall: Run<Begun> = new Pipeline<Begun>((rest) => rest)
  .through(keepPace)
  .through(record)
  .through(askGates)
  .through(trace)
  .through(hideTypedText)
  .through(checkArguments)
  .through(findPlace)
  .through(takeStates)
  .through(watchRefs)
  .through(keepTime)
  // A dialect's table puts each call under a kind of receiver whose place has all that the call needs.
  .endingIn(async (call) => await call.member.run(call as never, call.args));
