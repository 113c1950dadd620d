/** Tells the recorder what a call types of a secret or into a password field, whether the call succeeds or not. */
import { attemptWithin, type Progress } from "../base/progress.ts";
import type { Recorder } from "../evidence/recorder.ts";
import { PASSWORD_WORD } from "../evidence/redaction/passwords.ts";
import { listenForPasswords } from "../tab/password_input.ts";
import type { Tab } from "../tab/tab.ts";
import type { Target } from "../tab/target.ts";
import { keyPiece, textPiece } from "./typed_piece.ts";

const TYPES_TEXT = /^(fill|type|pressSequentially|keyboard\.(type|insertText|sendCharacter))$/;
const PRESSES_KEY = /^(press|keyboard\.(press|down|up))$/;
const PROBE_MS = 1000;

export class Typing {
  #isPassword = false;
  #field: { tab: Tab; target: Target; progress: Progress } | undefined;

  private constructor(
    readonly recorder: Recorder,
    readonly step: number,
    readonly text: string,
    readonly isKey: boolean,
  ) {}

  /** Undefined for a call that types nothing. @param given The arguments after the selector. */
  static of(recorder: Recorder, step: number | undefined, member: string, given: unknown[]): Typing | undefined {
    const isKey = PRESSES_KEY.test(member);
    const [text] = given;
    if (step === undefined || !(isKey || TYPES_TEXT.test(member))) return undefined;
    if (typeof text !== "string" && typeof text !== "number") return undefined;
    const { secrets, pieces, byDefault } = recorder.redactor;
    if (secrets.size) {
      const piece = isKey
        ? keyPiece(step, `${text}`, member === "keyboard.up")
        : textPiece(step, `${text}`, member === "fill" ? pieces.last?.given : undefined);
      if (piece) pieces.add(piece);
    }
    return byDefault ? new Typing(recorder, step, `${text}`, isKey) : undefined;
  }

  watch(tab: Tab, target: Target, progress: Progress): void {
    this.#field = { tab, target, progress };
    listenForPasswords(progress, ({ value, names }, isCallsText) => {
      this.recorder.redactor.notePassword(value, names);
      if (isCallsText) this.#hide();
    });
  }

  #hide(): void {
    this.#isPassword = true;
    this.recorder.noteTyped(this.step, this.text);
  }

  /** @param label How the script named the field. With no field to ask, that is all there is to go by. */
  async failed(label: string): Promise<void> {
    if (this.#isPassword || (this.isKey && [...this.text].length > 1)) return;
    if (!(await this.#askField() ?? PASSWORD_WORD.test(label))) return;
    if (!this.isKey) this.recorder.redactor.notePassword(this.text);
    this.#hide();
  }

  async #askField(): Promise<boolean | undefined> {
    if (!this.#field) return undefined;
    const { tab, target, progress } = this.#field;
    if (!target.steps.length || progress.matches === 0 || tab.closed.aborted) return undefined;
    return await attemptWithin(PROBE_MS, async (probe) => {
      const { frameId, query } = await tab.elements.locate(probe, target);
      return await tab.elements.once(probe, frameId, "read", query, "password") !== null;
    });
  }
}
