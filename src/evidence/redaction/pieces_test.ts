import assert from "node:assert/strict";
import { keyPiece, textPiece } from "../../calls/core/stages/typed_piece.ts";
import { Redactor } from "./redactor.ts";

const SECRET = "Ab1! x-Zq7w9Lm";

/** Each step is a key, or `type …`, `fill …` or `up …`. @returns What the steps show, with `*` for a hidden one. */
function shown(steps: string[], hasPassed = true): string[] {
  const { pieces } = new Redactor(new Map([["KEY", SECRET]]));
  for (const [index, step] of steps.entries()) {
    const [, verb, given = step] = /^(type|fill|up) (.*)/.exec(step) ?? [];
    const piece = verb === "type" || verb === "fill"
      ? textPiece(index, given, verb === "fill" ? pieces.last?.given : undefined)
      : keyPiece(index, given, verb === "up");
    if (piece) pieces.add(piece);
  }
  const hidden = pieces.hidden(hasPassed);
  return steps.map((step, index) => hidden.has(index) ? "*" : step);
}

const visible = (steps: string[], hasPassed?: boolean) => shown(steps, hasPassed).filter((step) => step !== "*");

Deno.test("every piece of a secret is hidden, however it is entered", () => {
  const keys = [...SECRET];
  const ways = [
    keys,
    keys.flatMap((key) => [key, `up ${key}`]),
    keys.map((key) => `fill ${key}`),
    keys.map((_, at) => `fill ${SECRET.slice(0, at + 1)}`),
    ["Shift+KeyA", "KeyB", "Digit1", "Shift+Digit1", "Space", "KeyX", "Minus", "Shift+z", ..."q7w9Lm"],
    ["Shift", "KeyA", "up KeyA", "up Shift", "b", "Shift", "Numpad1", "Digit1", "up Shift", "type  x-Zq7w9Lm"],
    ["type Bearer Ab", "type 1! x-Zq7w9", "type Lm and more"],
    ["fill Ab1!", "fill x", "fill Zq7w9Lm"],
    [...keys, ...keys],
  ];
  for (const steps of ways) assert.deepEqual(visible(["type hello", ...steps, "Enter"]), ["type hello", "Enter"]);
});

Deno.test("other input may come between the pieces", () => {
  const steps = ["A", "Tab", "b", "fill alice", "1", "k", "Backspace", ...SECRET.slice(3), "k"];
  assert.deepEqual(visible(steps), ["Tab", "fill alice", "Backspace", "k"]);
});

Deno.test("a part of a secret is hidden once it is too long for chance", () => {
  assert.deepEqual(visible([..."Ab1!"]), []);
  assert.deepEqual(visible([..."q7w9Lm"]), []);
  assert.deepEqual(visible([`type ${SECRET.slice(0, -1)}`], false), []);
  for (const steps of [[..."Ab1"], [..."a brown fox 1 quiz"], ["type Ab1!"]]) assert.deepEqual(shown(steps), steps);
});
