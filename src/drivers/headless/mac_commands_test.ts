import assert from "node:assert/strict";
import { Keyboard } from "../../tab/keyboard.ts";
import { macCommandFor } from "./mac_commands.ts";

const commandsOf = (chord) => new Keyboard().press(chord).flatMap((event) => macCommandFor(event) ?? []);

Deno.test("a Meta shortcut has one editing command, which Shift may change", () => {
  const expected = {
    "Meta+a": "selectAll",
    "Cmd+c": "copy",
    "Meta+KeyV": "paste",
    "Meta+x": "cut",
    "Meta+z": "undo",
    "Meta+Shift+z": "redo",
    "Meta+ArrowLeft": "moveToBeginningOfLine",
    "Shift+Meta+ArrowDown": "moveToEndOfDocumentAndModifySelection",
  };
  for (const [chord, command] of Object.entries(expected)) assert.deepEqual(commandsOf(chord), [command], chord);
});

Deno.test("other keys and chords have none", () => {
  assert.deepEqual(["a", "Control+a", "Meta+k", "Meta+Shift+a", "Meta+Alt+c", "Meta"].flatMap(commandsOf), []);
});
