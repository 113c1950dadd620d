import { track } from "../call_tracking.ts";
import { send } from "../channel.ts";
import { captureSite, failAt, framesOfCaller } from "../stack.ts";
import { closedObject } from "../unknown_member.ts";
import type { RunningTest, StepOptions } from "./test_info.ts";

/** `test.step`: the calls made meanwhile are recorded under `title`. */
export function runStep(
  test: RunningTest,
  title: string,
  body: (info: unknown) => unknown,
  options: StepOptions,
): Promise<unknown> {
  const site = captureSite();
  const [step, { timeout, box }, begun] = [{ title }, options, test.beginStep(title, site, options)];
  const announce = () => test.isOver || send({ type: "within", titles: test.steps.map(({ title }) => title) });
  const skipped = new Error("The step was skipped");
  const info = closedObject("step", {
    skip(...args: unknown[]) {
      if (args.length && !args[0]) return;
      begun.members.annotations.push({ type: "skip", description: args[1] as string | undefined });
      throw skipped;
    },
    ...begun.members,
    titlePath: [...(test.info as { titlePath: string[] }).titlePath, ...test.steps.map(({ title }) => title), title],
  });
  const work = new Promise((resolve, reject) => {
    test.steps.push(step);
    announce();
    const late = () => reject(failAt(site, "TimeoutError", `The step "${title}" timed out after ${timeout} ms`));
    const timer = timeout ? setTimeout(late, timeout) : undefined;
    (async () => await body(info))().then(resolve, (error) => error === skipped ? resolve(undefined) : reject(error))
      .finally(() => timer && clearTimeout(timer));
  }).then((value) => (begun.end(), value), (error) => {
    if (box && error instanceof Error) error.stack = `${error.name}: ${error.message}${framesOfCaller(site)}`;
    begun.end(error);
    throw error;
  }).finally(() => {
    test.steps.splice(test.steps.indexOf(step), 1);
    announce();
  });
  return track({ name: "test.step", site }, work);
}
