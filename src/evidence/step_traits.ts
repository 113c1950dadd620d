/** The traits of a stored step. */
import type { StepTraits, Topic } from "../protocol/traits.ts";
import type { StepRecord } from "./record.ts";

/** What 0.1.0, whose steps have no traits, knew by the last part of a call's name. Its calls are fixed, and so is this. */
const FIRST_TOPICS = new Map<string, Topic>([
  ["goto", "destination"],
  ...["reload", "back", "forward", "goBack", "goForward", "waitForNavigation"].map((name) =>
    [name, "navigation"] as const
  ),
  ["screenshot", "picture"],
  ["observe", "observation"],
  ["ariaSnapshot", "snapshot"],
  ["boundingBox", "box"],
  ["readyInfo", "tabState"],
  ["cookies", "cookies"],
  ["version", "version"],
]);

export function topicOf({ call, effect, about }: Pick<StepRecord, "call" | keyof StepTraits>): Topic | undefined {
  return effect ? about : FIRST_TOPICS.get(call.slice(call.lastIndexOf(".") + 1));
}
