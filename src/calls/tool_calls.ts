/** `tool.<name>(args)`: functions that an embedding program lends to scripts. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import { type Call, call } from "./definition.ts";

/** Its result goes back to the script. `signal` is aborted when the script ends, times out or is aborted. */
export type Tool = (args: never, context: { signal: AbortSignal }) => unknown;
export type Tools = Readonly<Record<string, Tool>>;

export function toolCall(name: string): Call {
  return call(
    "wait",
    `call tool.${name}`,
    { args: z.unknown().optional() },
    ({ tools = {}, progress, recorder }, { args }) => {
      recorder.record.unrepeatable ??= `it called tool.${name}`;
      if (!Object.hasOwn(tools, name)) {
        const names = Object.keys(tools);
        throw new TabspecError(`Cannot call tool.${name}: there is no such tool`, {
          next: names.length
            ? `The tools are ${names.join(", ")}`
            : "Tools come from a program that embeds tabspec, and none has given any",
        });
      }
      return tools[name]!(args as never, { signal: progress.signal });
    },
  );
}
