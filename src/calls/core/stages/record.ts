import type { OpenStep } from "../../../evidence/step_log.ts";
import { explainFailure } from "../failure.ts";
import type { Begun, Stage, Trail } from "./stage.ts";

/** Makes the call a step, with its result or with a failure that explains itself. */
export const record: Stage<Begun, { step: number | undefined; trail: Trail }> = async (call, next) => {
  const { name, member, receiver, given, position, enclosing, recorder, remotes, progress } = call;
  const { effect, about, conceal, isStep = true } = member;
  const forRecord = (value: unknown) =>
    conceal && recorder.redactor.byDefault ? conceal(remotes.forRecord(value)) : remotes.forRecord(value);
  const own: OpenStep | undefined = isStep && !enclosing
    ? recorder.beginStep({
      call: name,
      effect,
      about,
      on: remotes.describe(receiver),
      args: given.map(forRecord),
      position,
      inBranch: call.inBranch,
    })
    : undefined;
  const step = call.notes.step = isStep ? own?.index ?? enclosing?.step : undefined;
  const trail: Trail = { title: `call ${name}`, onFailure: [] };
  const tries = () => ({ matches: progress.matches, log: call.tracer?.plan.states && progress.history });
  try {
    const result = await next({ step, trail });
    if (about === "observation" || about === "snapshot" || about === "picture") trail.tab?.loading.noteLook();
    // A result that cannot be sent is a failure of the call.
    const sent = remotes.forScript(result, receiver.dialect, member.fidelity);
    own?.end({ result: forRecord(result ?? null), ...tries() });
    return sent;
  } catch (error) {
    // A dying browser fails the call a moment before it says why.
    await Promise.resolve();
    const { title, tab, onFailure } = trail;
    const [failure] = await Promise.all([
      explainFailure(title, tab?.closed.aborted ? tab.closed.reason : error, progress, tab),
      ...onFailure.map((work) => work()),
    ]);
    own?.end({ error: failure.message, ...tries() });
    throw failure;
  }
};
