/** What a call that types adds to a field, as far as its argument tells. */
import type { Piece } from "../../../evidence/redaction/pieces.ts";
import { isChord, Keyboard } from "../../../tab/keyboard.ts";

function textOf(chord: string): string {
  return new Keyboard().press(chord).map((event) => event.type === "keyDown" ? event.text : "").join("");
}

/** Undefined for a key that says nothing of a text, such as Tab or Control+a. */
export function keyPiece(step: number, key: string, isRelease: boolean): Piece | undefined {
  if (/^(shift(left|right)?|capslock)$/i.test(key)) return { step, given: key, texts: [], isSilent: true };
  if (!isChord(key)) return textPiece(step, key);
  const texts = [...new Set([textOf(key), textOf(`Shift+${key}`)])].filter(Boolean);
  return texts.length ? { step, given: key, texts, isSilent: isRelease } : undefined;
}

/** @param replaced What a `fill` takes the place of. One that is a character longer each time imitates typing. */
export function textPiece(step: number, text: string, replaced?: string): Piece {
  const isOneMore = !!replaced && text.slice(0, -1) === replaced;
  return { step, given: text, texts: isOneMore ? [text, text.slice(-1)] : [text] };
}
