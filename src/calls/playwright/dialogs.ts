/** A page's dialog listeners. Where the driver must know the answer beforehand, it is forecast and then checked. */
import { messageOf, TabspecError, UnsupportedError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { quote } from "../../base/text.ts";
import { completeAnswer, type Dialog, type DialogAnswer } from "../../page/dialog_policy.ts";
import type { Listen, Stack } from "../../protocol/messages.ts";
import { unsupported } from "../../tab/capabilities.ts";
import type { Dialect, DialogLink } from "../core/dialect.ts";
import { fixedAnswer } from "./fixed_answer.ts";

function describe({ accepted, promptText }: DialogAnswer): string {
  return !accepted ? "dismiss()" : `accept(${promptText === undefined ? "" : JSON.stringify(promptText)})`;
}

/** The page has had its answer. Unless the listeners give the same, it has not done what the spec says. */
async function check(
  { ask, fail }: DialogLink,
  dialog: Dialog,
  applied: Promise<DialogAnswer>,
  at: Stack,
): Promise<void> {
  const chosen = await ask(dialog).catch(() => undefined);
  const [meant, given] = [describe(completeAnswer(dialog, chosen ?? { accepted: false })), describe(await applied)];
  if (dialog.type === "alert" || meant === given) return;
  const { message, next } = unsupported("dialogHandlers");
  const what = `Cannot answer the ${dialog.type} ${quote(dialog.message)} with ${meant}, after ${given} was applied`;
  fail(new UnsupportedError(`${what}: ${message}`, { next }), at);
}

function answeringBeforehand(link: DialogLink): (change: Listen) => void {
  const { context, tab: { driver } } = link;
  /** The latest change of the listeners, while a forecast of their answer is in force. */
  let forecast: Listen | undefined;
  driver.events.on("dialog", ({ dialog, answer }) => forecast && check(link, dialog, answer, forecast.at));
  return (change) => {
    const { isOn, sources = [], at } = change;
    const policy = fixedAnswer(sources);
    const latest = forecast = { ...change, at: isOn ? at : forecast?.at ?? at };
    const signal = link.signal();
    context.queue(async () => {
      using progress = new Progress(signal);
      await driver.setDialogPolicy(progress, policy);
      if (isOn) return;
      // A dialog that came before the policy was taken back must still be checked.
      await driver.refresh(progress);
      if (forecast === latest) forecast = undefined;
    }, (error) => {
      if (!signal.aborted) link.fail(new TabspecError(`Cannot listen for "dialog": ${messageOf(error)}`), at);
    });
  };
}

export const dialogListeners: Dialect["dialogListeners"] = (link) => {
  const { driver } = link.tab;
  if (driver.lacks.has("dialogHandlers")) return answeringBeforehand(link);
  return ({ isOn }) => driver.handleDialogs(isOn ? link.ask : undefined);
};
