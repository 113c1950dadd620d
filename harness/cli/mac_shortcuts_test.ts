import assert from "node:assert/strict";
import { removeScratchFolders } from "../../src/base/cleanup.ts";
import { sendKey } from "../../src/drivers/headless/input.ts";
import { launchChromium } from "../../src/drivers/headless/launch.ts";
import { Keyboard } from "../../src/tab/keyboard.ts";

// No flag makes the command believe that it is on macOS, so this sends the driver's keys itself.
Deno.test({
  name: "Chromium obeys the editing commands that go with Meta shortcuts on macOS",
  // The watchdog of the browser's process lives as long as this one.
  sanitizeResources: false,
  sanitizeOps: false,
}, async () => {
  await using _scratch = { [Symbol.asyncDispose]: removeScratchFolders };
  await using browser = await launchChromium({ headed: false, sandbox: true });
  const { targetId } = await browser.connection.send("Target.createTarget", { url: "about:blank" });
  const session = await browser.connection.attach(targetId);
  const evaluate = async (expression) => (await session.send("Runtime.evaluate", { expression })).result.value;
  await evaluate(`document.body.innerHTML = "<textarea id=field></textarea>"; field.focus()`);
  await session.send("Input.insertText", { text: "one\ntwo" });
  const keyboard = new Keyboard();
  const after = async (...chords) => {
    for (const event of chords.flatMap((chord) => keyboard.press(chord))) await sendKey(session, event, "darwin");
    return await evaluate(`[field.value, field.selectionStart, field.selectionEnd].join("|")`);
  };

  for (
    const [chords, expected] of [
      [["Meta+ArrowLeft"], "one\ntwo|4|4"],
      [["Meta+Shift+ArrowRight"], "one\ntwo|4|7"],
      [["Meta+c", "Meta+ArrowUp"], "one\ntwo|0|0"],
      [["Meta+v"], "twoone\ntwo|3|3"],
      [["Meta+ArrowRight", "Meta+Shift+ArrowLeft"], "twoone\ntwo|0|6"],
      [["Meta+ArrowUp", "Meta+Shift+ArrowDown"], "twoone\ntwo|0|10"],
      [["Meta+ArrowDown", "Meta+Backspace"], "twoone\n|7|7"],
      [["Meta+Shift+ArrowUp"], "twoone\n|0|7"],
      [["Meta+ArrowDown", "Meta+a", "Meta+x"], "|0|0"],
      [["Meta+z"], "twoone\n|0|7"],
      [["Meta+Shift+z"], "|0|0"],
      [["Meta+Shift+v"], "twoone\n|7|7"],
    ]
  ) assert.equal(await after(...chords), expected, chords.join(", "));

  await evaluate(`field.onkeydown = (event) => event.preventDefault()`);
  assert.equal(await after("Meta+a"), "twoone\n|7|7");
});
