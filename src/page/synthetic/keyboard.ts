/** The keyboard: which events a key sends, and what follows from each. */
import type { KeyInput } from "../input_events.ts";
import { moveCaret } from "./caret.ts";
import { commit, noteEdit } from "./commit.ts";
import { stepControl, stepNumber, typeAhead } from "./controls.ts";
import { applyEdit, beforeInput, deleteText, insertBreak, insertText, isWritable } from "./editing.ts";
import { ENGINE_ACTS, fireSealed } from "./engine_defaults.ts";
import { announce, clickByKey, fire, flushMicrotasks, modifierKeys, USER_EVENT } from "./events.ts";
import { focusNext, startingPoint } from "./focus.ts";
import { dismissTopmost } from "./overlays.ts";
import { keyTarget } from "./routing.ts";
import { scrollByKey } from "./scroll.ts";
import { runShortcut } from "./shortcuts.ts";
import { hasCaret, inputOf, isTag, isTextField, viewOf } from "./tree.ts";

const DATE_INPUTS = ["date", "time", "datetime-local", "month", "week"];

/** What Space went down on, and will click when it comes up. */
let spacePressed: Element | undefined;

function isButton(element: Element): boolean {
  return element.matches("button, details > summary") ||
    !!inputOf(element, "button", "submit", "reset", "image", "file", "color");
}

function keyEvent(type: string, target: Element, input: KeyInput): KeyboardEvent {
  const view = viewOf(target);
  const { key, code, location, repeat } = input;
  const charCode = type === "keypress" ? input.text.charCodeAt(0) : 0;
  const keyCode = charCode || input.keyCode;
  const init = { key, code, location, repeat, charCode, keyCode, which: keyCode, view };
  return new view.KeyboardEvent(type, { ...USER_EVENT, ...modifierKeys(input.modifiers), ...init });
}

async function submitImplicitly({ form }: HTMLInputElement): Promise<void> {
  if (!form) return;
  // Not `form.elements`, which leaves out image buttons, and which a control's name can hide.
  const controls = [...(form.getRootNode() as ParentNode).querySelectorAll<HTMLInputElement>("button, input")]
    .filter((control) => control.form === form);
  const button = controls.find(({ type }) => type === "submit" || type === "image");
  if (button) return void (button.matches(":disabled") || await clickByKey(button));
  const fields = controls.filter((control) => isTextField(control) || inputOf(control, ...DATE_INPUTS));
  if (fields.length === 1) HTMLFormElement.prototype.requestSubmit.call(form);
}

async function enter(target: Element, input: KeyInput): Promise<void> {
  if (isButton(target)) await clickByKey(target, input.modifiers);
  else if (isTag(target, "input")) {
    if (isWritable(target) && !await fire(target, beforeInput(target, { inputType: "insertLineBreak" }))) return;
    await commit(target);
    await submitImplicitly(target);
  } else await insertBreak(target, modifierKeys(input.modifiers).shiftKey);
}

async function escape(target: Element): Promise<void> {
  const search = inputOf(target, "search");
  if (!search?.value || !isWritable(search)) return dismissTopmost(target.ownerDocument);
  await applyEdit(search, { inputType: "deleteContentBackward", command: "delete", prepare: () => search.select() });
}

async function spin(number: HTMLInputElement, sign: number): Promise<void> {
  noteEdit(number);
  const trial = number.cloneNode() as HTMLInputElement;
  if (!stepNumber(trial, sign)) return;
  if (!await fire(number, beforeInput(number, { inputType: "insertText", data: trial.value }))) return;
  number.value = trial.value;
  await announce(number, "input");
  await commit(number);
}

/** The default action of keydown. @returns Whether keypress follows. */
async function actOnKey(target: Element, input: KeyInput): Promise<boolean> {
  const { key, modifiers } = input;
  const { altKey, ctrlKey, metaKey, shiftKey } = modifierKeys(modifiers);
  const isChord = altKey || ctrlKey || metaKey;
  const number = inputOf(target, "number");

  if (key === "Enter" && target.matches("a[href], area[href]") && !hasCaret(target)) {
    await clickByKey(target, modifiers);
  } else if (input.text) {
    if (key === " " && (isButton(target) || inputOf(target, "checkbox", "radio"))) spacePressed = target;
    return true;
  } else if (key === "Tab") {
    if (!isChord) focusNext(target, shiftKey);
  } else if (key === "Escape") await escape(target);
  else if (key === "Backspace" || key === "Delete") {
    await deleteText(target, key === "Delete", isChord ? "Word" : "Content");
  } else if (key.length === 1) {
    if (ctrlKey !== metaKey && !altKey) await runShortcut(target, key.toLowerCase(), shiftKey);
  } else if (number && isWritable(number) && !isChord && (key === "ArrowUp" || key === "ArrowDown")) {
    await spin(number, key === "ArrowUp" ? 1 : -1);
  } else {
    const isUsed = hasCaret(target) ? moveCaret(target, key, modifiers) : !isChord && await stepControl(target, key);
    const mayScroll = !modifiers || (ctrlKey && (key === "Home" || key === "End"));
    if (!isUsed && mayScroll) scrollByKey(startingPoint(target), key);
  }
  return false;
}

/** The default action of keypress. */
async function actOnText(target: Element, input: KeyInput): Promise<void> {
  if (input.key === "Enter") await enter(target, input);
  else if (isTag(target, "select")) await typeAhead(target, input.text);
  else if (hasCaret(target)) await insertText(keyTarget(), input.text);
  else if (inputOf(target, ...DATE_INPUTS)) {
    // Doing nothing would look like success.
    throw new Error("this driver cannot type into date and time inputs: use fill()");
  } else if (input.key === " " && target !== spacePressed) {
    scrollByKey(startingPoint(target), modifierKeys(input.modifiers).shiftKey ? "PageUp" : "PageDown");
  }
}

async function keyPress(target: Element, input: KeyInput): Promise<void> {
  const event = keyEvent("keypress", target, input);
  const isEnter = input.key === "Enter";
  // An engine that submits by itself also knows afterwards that `change` has been fired.
  if (ENGINE_ACTS && isEnter && isTag(target, "input") && isTextField(target)) return void await fire(target, event);
  const send = hasCaret(target) && !isEnter ? fire : fireSealed;
  if (await send(target, event)) await actOnText(target, input);
}

export async function keyDown(input: KeyInput): Promise<void> {
  const target = keyTarget();
  const send = /^(Escape|Arrow|Page|Home|End)/.test(input.key) ? fireSealed : fire;
  const isAllowed = await send(target, keyEvent("keydown", target, input)) !== false;
  // Each stage goes to wherever the one before it left the focus.
  if (isAllowed && await actOnKey(keyTarget(), input)) await keyPress(keyTarget(), input);
  await flushMicrotasks();
}

export async function keyUp(input: KeyInput): Promise<void> {
  const target = keyTarget();
  const isAllowed = await fire(target, keyEvent("keyup", target, input));
  if (input.key !== " ") return;
  const wasPressed = spacePressed === target;
  spacePressed = undefined;
  if (isAllowed && wasPressed && !inputOf(target, "radio")?.checked) await clickByKey(target, input.modifiers);
}
