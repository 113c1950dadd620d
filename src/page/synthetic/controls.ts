/** What keys and presses do to radio buttons, ranges, number inputs and selects. */
import { giveFocus } from "../focusing.ts";
import { MODIFIER_BITS } from "../input_events.ts";
import type { Point } from "../protocol.ts";
import { announce, announceChange, clickByKey } from "./events.ts";
import type { Hit } from "./routing.ts";
import { inputOf, isTag, styleOf } from "./tree.ts";
import { rectOf, zoomOf } from "../zoom.ts";

const THUMB_PX = 16;
const TYPE_AHEAD_MS = 1000;
const OPTIONS_PER_PAGE = 3;

export function radioGroup(radio: HTMLInputElement): HTMLInputElement[] {
  if (!radio.name) return [radio];
  const radios = (radio.getRootNode() as ParentNode).querySelectorAll<HTMLInputElement>("input[type=radio]");
  return [...radios].filter((other) => other.name === radio.name && other.form === radio.form);
}

async function stepRadio(radio: HTMLInputElement, key: string): Promise<boolean> {
  if (!key.startsWith("Arrow")) return false;
  const group = radioGroup(radio).filter((other) => !other.matches(":disabled") && other.getClientRects().length);
  const next = group.at((group.indexOf(radio) + (/Up|Left/.test(key) ? -1 : 1)) % group.length);
  if (next && next !== radio) {
    giveFocus(next);
    await clickByKey(next);
  }
  return true;
}

function boundsOf({ min, max }: HTMLInputElement): [min: number, max: number] {
  return [Number(min || 0), Number(max || 100)];
}

/** The input itself clamps the value and rounds it to a step. @returns Whether it changed. */
function setRange(range: HTMLInputElement, value: number): boolean {
  const before = range.value;
  range.valueAsNumber = value;
  return range.value !== before;
}

async function stepRange(range: HTMLInputElement, key: string): Promise<boolean> {
  if (!/^(Arrow|Page|Home$|End$)/.test(key)) return false;
  const [min, max] = boundsOf(range);
  const step = range.step === "any" ? (max - min) / 100 : Number(range.step) || 1;
  const size = key.startsWith("Arrow") ? step : key.startsWith("Page") ? Math.max(step, (max - min) / 10) : max - min;
  const isMirrored = /Left|Right/.test(key) && styleOf(range).direction === "rtl";
  const sign = /Down|Left|Home/.test(key) !== isMirrored ? -1 : 1;
  if (setRange(range, range.valueAsNumber + sign * size)) await announceChange(range);
  return true;
}

export interface Slide {
  range: HTMLInputElement;
  move(to: Point): Promise<void>;
  end(): Promise<void>;
}

/** Lets a pressed range follow the pointer. */
export async function startSlide(hit: Hit): Promise<Slide | undefined> {
  const range = inputOf(hit.element, "range");
  if (!range) return;
  const before = range.value;
  const move = async ({ x, y }: Point) => {
    const { left, top, width, height } = rectOf(range);
    const { direction, writingMode } = styleOf(range);
    const [offset, length] = writingMode.startsWith("vertical") ? [y - top, height] : [x - left, width];
    const thumb = THUMB_PX * zoomOf(range);
    const share = (offset - thumb / 2) / Math.max(length - thumb, 1);
    const [min, max] = boundsOf(range);
    if (setRange(range, min + (max - min) * (direction === "rtl" ? 1 - share : share))) await announce(range, "input");
  };
  await move(hit);
  const end = async () => void (range.value !== before && await announce(range, "change"));
  return { range, move, end };
}

function choosable(select: HTMLSelectElement): HTMLOptionElement[] {
  return [...select.options].filter((option) => !option.matches(":disabled") && styleOf(option).display !== "none");
}

async function choose(select: HTMLSelectElement, option: HTMLOptionElement | undefined): Promise<void> {
  if (!option || (option.selected && select.selectedOptions.length === 1)) return;
  select.selectedIndex = option.index;
  await announceChange(select);
}

async function stepSelect(select: HTMLSelectElement, key: string): Promise<boolean> {
  if (!/^(Arrow|Page|Home$|End$)/.test(key)) return false;
  const isBackward = /Up|Left|Home/.test(key);
  const ahead = choosable(select)
    .filter(({ index }) => isBackward ? index < select.selectedIndex : index > select.selectedIndex);
  if (isBackward) ahead.reverse();
  const count = key.startsWith("Arrow") ? 1 : key.startsWith("Page") ? OPTIONS_PER_PAGE : Infinity;
  await choose(select, ahead.slice(0, count).at(-1));
  return true;
}

let typed: { select?: Element; text: string; at: number } = { text: "", at: 0 };

export async function typeAhead(select: HTMLSelectElement, character: string): Promise<void> {
  const goesOn = typed.select === select && performance.now() - typed.at < TYPE_AHEAD_MS;
  typed = { select, text: (goesOn ? typed.text : "") + character.toLowerCase(), at: performance.now() };
  // One letter, however often it is typed, cycles through the options that begin with it.
  const isCycling = new Set(typed.text).size === 1;
  const prefix = isCycling ? character.toLowerCase() : typed.text;
  const matches = choosable(select).filter(({ label }) => label.trim().toLowerCase().startsWith(prefix));
  await choose(select, matches.find(({ index }) => index >= select.selectedIndex + Number(isCycling)) ?? matches[0]);
}

/** A press on an option of a list box. */
export async function pickOption(option: Element, modifiers: number): Promise<void> {
  const select = option.closest("select");
  if (!select || !isTag(option, "option")) return;
  if (!select.multiple || !(modifiers & (MODIFIER_BITS.Control | MODIFIER_BITS.Meta))) return choose(select, option);
  option.selected = !option.selected;
  await announceChange(select);
}

/** @returns Whether the value changed. */
export function stepNumber(input: HTMLInputElement, sign: number): boolean {
  const before = input.value;
  if (input.step === "any") input.valueAsNumber = (input.valueAsNumber || 0) + sign;
  else if (sign > 0) input.stepUp();
  else input.stepDown();
  return input.value !== before;
}

/** @returns Whether the control used the key. */
export async function stepControl(element: Element, key: string): Promise<boolean> {
  if (isTag(element, "select")) return await stepSelect(element, key);
  if (!isTag(element, "input")) return false;
  if (element.type === "radio") return await stepRadio(element, key);
  return element.type === "range" && await stepRange(element, key);
}
