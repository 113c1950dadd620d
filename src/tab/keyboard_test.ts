import assert from "node:assert/strict";
import { isChord, Keyboard } from "./keyboard.ts";
import { Mouse } from "./mouse.ts";

const downs = (events) => events.filter(({ type }) => type === "keyDown");
const keysOf = (chord) => downs(new Keyboard().press(chord)).map(({ key }) => key);

Deno.test("a chord is split at its plus signs, and may end in one", () => {
  assert.deepEqual(keysOf("Control+Alt+Delete"), ["Control", "Alt", "Delete"]);
  assert.deepEqual(keysOf("Control++"), ["Control", "+"]);
  assert.deepEqual(keysOf("+"), ["+"]);
});

Deno.test("keys are known by their everyday names, in any case", () => {
  assert.deepEqual(keysOf("ctrl+CMD+option+esc"), ["Control", "Meta", "Alt", "Escape"]);
  assert.deepEqual(["pagedown", "Return", "up", "Space"].flatMap(keysOf), ["PageDown", "Enter", "ArrowUp", " "]);
  assert.deepEqual(["é", "F5", "Enterr", "hello there", "constructor", "a+", ""].filter(isChord), ["é", "F5"]);
});

Deno.test("an unknown key suggests the nearest, and leaves no modifier down", () => {
  const keyboard = new Keyboard();
  assert.throws(() => keyboard.press("Shift+Escpe"), {
    message: 'there is no key "Escpe"',
    next: 'Did you mean "Escape"?',
  });
  assert.equal(keyboard.down("a").text, "a");
});

Deno.test("Shift changes the text of a key, and other modifiers take it away", () => {
  const textOf = (chord) => downs(new Keyboard().press(chord)).at(-1).text;
  assert.deepEqual(["1", "Shift+1", "Shift+KeyB", "Control+b", "Enter"].map(textOf), ["1", "!", "B", "", "\r"]);
});

Deno.test("signs are typed on the main block, not on the number pad", () => {
  const typed = downs(new Keyboard().type("-/*+")).map(({ text, code, location }) => `${text} ${code} ${location}`);
  assert.deepEqual(typed, ["- Minus 0", "/ Slash 0", "* Digit8 0", "+ Equal 0"]);
});

Deno.test("type() keeps a character whole, a line end single and a tab in the field", () => {
  const events = new Keyboard().type("😀\r\n\t", 5).filter(({ type }) => type !== "keyUp");
  assert.deepEqual(events.map(({ type, key, text, ms }) => `${type} ${key ?? text ?? ms}`), [
    "keyDown 😀",
    "pause 5",
    "keyDown Enter",
    "pause 5",
    "insertText \t",
  ]);
});

Deno.test("a key that is already down repeats", () => {
  const keyboard = new Keyboard();
  const events = [keyboard.down("a"), keyboard.down("a"), keyboard.up("a"), keyboard.down("a")];
  assert.deepEqual(events.map(({ repeat }) => repeat), [false, true, false, false]);
});

Deno.test("the mouse carries the held keys, counts its clicks and drags in even steps", () => {
  const keyboard = new Keyboard();
  const mouse = new Mouse(keyboard);
  const clicks = keyboard.holding(["Shift"], () => mouse.click({ x: 10, y: 0 }, { count: 2 }));
  const presses = clicks.filter(({ type }) => type === "mouseDown");
  assert.deepEqual(presses.map(({ clickCount, modifiers }) => [clickCount, modifiers]), [[1, 8], [2, 8]]);
  mouse.down("right");
  const drag = mouse.move({ x: 30, y: 8 }, 2).map(({ x, y, buttons, modifiers }) => [x, y, buttons, modifiers]);
  assert.deepEqual(drag, [[20, 4, 2, 0], [30, 8, 2, 0]]);
});
