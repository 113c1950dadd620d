/** Tells the recorder what a call types of a secret or into a password field, whether the call succeeds or not. */
import { attemptWithin } from "../../../base/progress.ts";
import { PASSWORD_WORD } from "../../../evidence/redaction/passwords.ts";
import { listenForPasswords } from "../../../tab/password_input.ts";
import type { TracedCall } from "../call_trace.ts";
import { arrange } from "./arguments.ts";
import type { Recorded, Stage } from "./stage.ts";
import { keyPiece, textPiece } from "./typed_piece.ts";

const PROBE_MS = 1000;

type Typing = Recorded & { traced?: TracedCall };

/** Undefined if there is no field to ask. */
async function isPasswordField({ trail: { tab, target }, progress }: Recorded): Promise<boolean | undefined> {
  if (!tab || !target?.steps.length || progress.matches === 0 || tab.closed.aborted) return undefined;
  return await attemptWithin(PROBE_MS, async (probe) => {
    const { frameId, query } = await tab.elements.locate(probe, target);
    return await tab.elements.once(probe, frameId, "read", query, "password") !== null;
  });
}

function watchForPassword(call: Typing, step: number, text: string, isKey: boolean): void {
  const { recorder, remotes, receiver, given, progress, trail, traced } = call;
  let isHidden = false;
  const hide = () => {
    isHidden = true;
    recorder.noteTyped(step, text);
  };
  listenForPasswords(progress, ({ value, names }, isCallsText) => {
    recorder.redactor.notePassword(value, names);
    if (!isCallsText) return;
    hide();
    // A password that is pressed key by key is known only by what the field holds.
    if (traced && value && (isKey || text.includes(value))) traced.password = { value, field: names.at(-1) };
  });
  trail.onFailure.push(async () => {
    if (isHidden || (isKey && [...text].length > 1)) return;
    // With no field to ask, how the script named it is all there is to go by.
    const naming = [remotes.describe(receiver), ...given.filter((arg) => arg !== text).map((arg) => remotes.show(arg))];
    if (!(await isPasswordField(call) ?? PASSWORD_WORD.test(naming.join(" ")))) return;
    if (!isKey) recorder.redactor.notePassword(text);
    hide();
  });
}

/** It comes before the check of the arguments, since a call that is refused has its text in the record too. */
export const hideTypedText: Stage<Typing> = (call, next) => {
  const { member, given, step, recorder: { redactor: { secrets, pieces, byDefault } } } = call;
  const [first] = member.enters ? arrange(member, given).own : [];
  if (step === undefined || (typeof first !== "string" && typeof first !== "number")) return next({});
  const [text, isKey] = [`${first}`, member.enters === "key" || member.enters === "release"];
  if (secrets.size) {
    const piece = isKey
      ? keyPiece(step, text, member.enters === "release")
      : textPiece(step, text, member.enters === "value" ? pieces.last?.given : undefined);
    if (piece) pieces.add(piece);
  }
  if (byDefault || call.traced) watchForPassword(call, step, text, isKey);
  return next({});
};
