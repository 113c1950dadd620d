import assert from "node:assert/strict";
import { OutOfTime, Progress } from "../base/progress.ts";
import { click, fill, hover, onScreen, press, setChecked } from "./actions.ts";
import { DocumentGoneError, FrameGoneError } from "./driver.ts";
import { listenForPasswords } from "./password_input.ts";
import { done, isPending, MAIN, notYet, scriptedTab, targetFor } from "./testing.ts";

const PAY = targetFor("#pay");
const AIMED = done({ x: 10, y: 20 });
const CLICK = ["mouseMove 10,20", "mouseDown 10,20", "mouseUp 10,20"];

const sent = ({ inputs }) =>
  inputs.map((batch) => batch.map(({ type, key, text, x, y }) => `${type} ${key ?? text ?? [x, y]}`));

Deno.test("click() asks again until the element is ready, and then clicks once", async () => {
  const { tab, driver, progress } = scriptedTab({
    aim: [notYet("it is hidden"), notYet("it is disabled"), notYet("it is disabled"), AIMED],
  });
  await click(tab, progress, PAY, {});
  assert.deepEqual(sent(driver), [CLICK]);
  assert.deepEqual(progress.lines, ["it is hidden", "it is disabled (2 times)"]);
});

Deno.test("click() that runs out of time has sent nothing, and knows what was in the way", async () => {
  const { tab, driver } = scriptedTab({ aim: [{ ...notYet("it is covered"), found: "<button>", matches: 3 }] });
  using progress = new Progress(undefined, 10);
  await assert.rejects(click(tab, progress, PAY, {}), OutOfTime);
  assert.deepEqual([driver.inputs, progress.isInputSent, progress.obstacle.reason], [[], false, "it is covered"]);
  assert.match(progress.lines[0], /^found <button>, the first of 3/);
});

Deno.test("a refusal ends an action at once, and disarms the page's guard", async () => {
  const refused = { kind: "refused", reason: "it matches 2 elements", next: "Narrow it", nearest: ["<a>", "<b>"] };
  const { tab, progress, asked } = scriptedTab({ aim: [refused, AIMED], settle: [done()] });
  await assert.rejects(click(tab, progress, PAY, {}), {
    message: "it matches 2 elements",
    next: "Narrow it",
    nearest: ["<a>", "<b>"],
  });
  assert.deepEqual(asked, ["aim", "settle"]);
});

Deno.test("an action starts over in the new document when the page navigates under its check", async () => {
  const { tab, driver, progress } = scriptedTab({ aim: [new DocumentGoneError(), AIMED], settle: [done()] });
  await click(tab, progress, PAY, {});
  assert.deepEqual([sent(driver), progress.lines], [[CLICK], ["the page navigated"]]);
});

Deno.test("input that the guard stopped is sent again, and input that half arrived is not", async () => {
  const { tab, driver, progress } = scriptedTab({ aim: [AIMED], settle: [done()] });
  const verdicts = [{ kind: "stopped", reason: "a banner moved in" }, { kind: "failed", reason: "it moved away" }];
  driver.onInput = () => verdicts.shift();
  await assert.rejects(click(tab, progress, PAY, {}), { message: "it moved away" });
  assert.deepEqual([sent(driver), progress.lines], [[CLICK, CLICK], ["a banner moved in"]]);
});

Deno.test("a click that starts a navigation returns once the new document is parsed", async () => {
  const { tab, driver, progress } = scriptedTab({ aim: [AIMED] });
  driver.onInput = () => driver.start("http://shop.test/paid");
  const clicked = click(tab, progress, PAY, {});
  assert(await isPending(clicked));
  assert.equal(progress.obstacle.reason, "it was done, but http://shop.test/paid has not answered");
  driver.commit("http://shop.test/paid");
  assert(await isPending(clicked));
  driver.reach("domcontentloaded");
  assert(!await isPending(clicked));
  await clicked;
});

Deno.test("a click does not wait for another frame's navigation", async () => {
  const { tab, driver, progress } = scriptedTab({ aim: [AIMED] });
  driver.onInput = () => driver.start("http://ads.test/", "advert");
  await click(tab, progress, PAY, {});
  assert.deepEqual(sent(driver), [CLICK]);
});

Deno.test("actions begun together do not come between each other's check and input", async () => {
  const { tab, driver, asked } = scriptedTab({ aim: [AIMED], preparePress: [done()] });
  driver.onInput = () => void asked.push("input");
  await Promise.all([click(tab, new Progress(), PAY, {}), press(tab, new Progress(), PAY, "Enter")]);
  assert.deepEqual(asked, ["aim", "input", "preparePress", "input"]);
});

Deno.test("a click in a frame lands at the frame's place, and outlasts the frame being replaced", async () => {
  const { tab, driver, progress, asked } = scriptedTab({
    frameKey: [done("k1")],
    aim: [new FrameGoneError(), done({ x: 1, y: 2 })],
    aimThroughFrame: [AIMED],
    settle: [done()],
  });
  driver.frameList.push({ id: "card", parentId: MAIN, name: "", url: "about:blank" });
  await click(tab, progress, { ...PAY, steps: [...targetFor("iframe").steps, { by: "enterFrame" }, ...PAY.steps] }, {});
  assert.deepEqual(sent(driver), [CLICK]);
  assert.deepEqual(asked, ["frameKey", "aim in card", "settle in card", "frameKey", "aim in card", "aimThroughFrame"]);
});

Deno.test("a frame that the script holds is not waited for once it is gone", async () => {
  const { tab, progress } = scriptedTab({ aim: [new FrameGoneError(), AIMED], settle: [done()] });
  await assert.rejects(click(tab, progress, { ...PAY, frameId: "card" }, {}), FrameGoneError);
});

Deno.test("a ref is followed only if this tab handed it out", async () => {
  const { tab, driver, progress } = scriptedTab({ aim: [AIMED] });
  tab.elements.noteRefs(MAIN, 3);
  await click(tab, progress, targetFor("aria-ref=e2"), {});
  await assert.rejects(click(tab, progress, targetFor("aria-ref=e3"), {}), /ref e3 is unknown/);
  assert.deepEqual(sent(driver), [CLICK]);
});

Deno.test("fill() inserts its text whole, and clears with Delete", async () => {
  const { tab, driver, progress } = scriptedTab({ prepareFill: [done({})] });
  await fill(tab, progress, PAY, "Zoë");
  await fill(tab, progress, PAY, "");
  assert.deepEqual(sent(driver), [["insertText Zoë"], ["keyDown Delete", "keyUp Delete"]]);
});

Deno.test("a password is reported before the page gets it", async () => {
  const { tab, driver, progress } = scriptedTab({ prepareFill: [done({ password: { value: "old", names: [] } })] });
  const heard = new Set();
  listenForPasswords(progress, ({ value }) => heard.add(`${value} after ${driver.inputs.length} inputs`));
  await fill(tab, progress, PAY, "hunter22");
  assert.deepEqual([...heard], ["hunter22 after 0 inputs"]);
});

Deno.test("setChecked() clicks once and waits for the state, or not at all if it is so already", async () => {
  const { tab, driver, progress, asked } = scriptedTab({
    aimToggle: [done({ key: "k1", point: { x: 10, y: 20 } }), done({ key: "k1" })],
    toggleState: [done(false), done(true)],
  });
  await setChecked(tab, progress, PAY, true, {});
  await setChecked(tab, progress, PAY, true, {});
  assert.deepEqual([sent(driver), asked], [[CLICK], ["aimToggle", "toggleState", "toggleState", "aimToggle"]]);
});

Deno.test("hover() is refused by name where a style rule would answer it and the driver applies none", async () => {
  const { tab, driver, progress } = scriptedTab({
    revealingHoverRule: [done(".menu:hover ul"), done(null)],
    aim: [AIMED],
    settle: [done()],
  });
  driver.lacks.add("cssHover");
  await assert.rejects(hover(tab, progress, PAY, {}), {
    name: "UnsupportedError",
    message: /^cmux does not support CSS :hover: /,
    log: ["the page has the rule .menu:hover ul"],
  });
  await hover(tab, progress, PAY, {});
  assert.deepEqual(sent(driver), [["mouseMove 10,20"]]);
});

Deno.test("a point may lie on the viewport's edge, and not beyond it", () => {
  const { tab } = scriptedTab();
  assert.deepEqual(onScreen(tab, { x: 800, y: 0 }), { x: 800, y: 0 });
  assert.throws(() => onScreen(tab, { x: 5, y: 601 }), /the point 5, 601 is outside the viewport of 800 × 600/);
  assert.throws(() => onScreen(tab, { x: -1, y: 5 }), /outside the viewport/);
});
