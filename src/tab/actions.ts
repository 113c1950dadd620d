/** What a user can do to a page. Each action checks actionability and delivers its input in one turn. */
import { TabspecError } from "../base/errors.ts";
import { attemptWithin, type Progress } from "../base/progress.ts";
import type { Upload } from "../page/fields.ts";
import type { LenientChoice } from "../page/lenient.ts";
import type { InputEvent } from "../page/input_events.ts";
import type { Verdict } from "../page/guard.ts";
import type { Focus, PasswordField } from "../page/passwords.ts";
import type { AimOptions } from "../page/pointer.ts";
import type { Point } from "../page/protocol.ts";
import { unsupported } from "./capabilities.ts";
import { type Located, Retry } from "./elements.ts";
import type { ClickOptions } from "./mouse.ts";
import { afterInput, beforeInput, focusedPassword, passwordAt } from "./password_input.ts";
import type { Tab } from "./tab.ts";
import type { Target } from "./target.ts";

/** How long an application may take to show a toggle's new state. */
const TOGGLE_PATIENCE_MS = 1000;
const DISARM_PATIENCE_MS = 500;

export interface PointerOptions extends ClickOptions {
  modifiers?: string[];
  position?: Point;
  force?: boolean;
  /** Only the checks are made, and the pointer is moved there. */
  trial?: boolean;
  scroll?: "auto" | "none";
}

/** Does something that may make the page navigate. From then on the call has a navigation's time, not an action's. */
function following<T>(tab: Tab, progress: Progress, frameId: string, action: () => Promise<T>): Promise<T> {
  if (progress.ignoresNavigation) return action();
  return tab.navigation.follow(progress, frameId, action, () => progress.liftDefaultLimit());
}

/** A page that is being left says nothing more until the next has come, which a call may not want to wait for. */
async function inputOrLeaving(
  tab: Tab,
  progress: Progress,
  frameId: string,
  events: InputEvent[],
): Promise<Verdict & Focus> {
  const input = tab.link.input(progress, frameId, events);
  if (!progress.ignoresNavigation) return await input;
  const left = Promise.withResolvers<Verdict>();
  const stop = tab.driver.events.on("navigationStarted", () => left.resolve({ kind: "delivered" }));
  return await Promise.race([input, left.promise]).finally(stop);
}

/** @throws {Retry} If the page changed after the actionability check, and nothing reached it. */
export async function deliver(
  tab: Tab,
  progress: Progress,
  frameId: string,
  events: InputEvent[],
  into?: PasswordField,
): Promise<void> {
  beforeInput(progress, events, into);
  progress.obstacle = undefined;
  progress.isInputSent = true;
  // Pauses and long texts are the script's choice, not the page's slowness.
  if (events.length > 200 || events.some(({ type }) => type === "pause")) progress.liftDefaultLimit();
  const verdict = await following(tab, progress, frameId, () => inputOrLeaving(tab, progress, frameId, events));
  afterInput(progress, events, verdict);
  tab.selections.noteInput(events);
  if (verdict.kind === "failed") throw new TabspecError(verdict.reason, verdict);
  if (verdict.kind === "delivered") return;
  progress.log(verdict.reason);
  progress.obstacle = { reason: verdict.reason, next: "Something moves in as the input arrives. Dismiss it first" };
  throw new Retry();
}

function act<T>(
  tab: Tab,
  progress: Progress,
  target: Target,
  attempt: (at: Located, count: number) => Promise<T>,
  force = false,
): Promise<T> {
  return tab.elements.retryAt(progress, target, async (at, count) => {
    if (tab.overlays.all.length && !force) await tab.overlays.clear(progress);
    return await tab.inputTurns.take(progress, async () => {
      try {
        await tab.selections.tell(progress, at.frameId);
        return await attempt(at, count);
      } catch (error) {
        // A guard whose input never came would stop the next input instead.
        const mayBeArmed = !(error instanceof Retry) || at.frameId !== tab.mainFrame.id;
        if (mayBeArmed) await attemptWithin(DISARM_PATIENCE_MS, (later) => tab.link.call(later, at.frameId, "settle"));
        throw error;
      }
    });
  });
}

export function onScreen(tab: Tab, point: Point): Point {
  const { width, height } = tab.driver.viewport();
  if (point.x >= 0 && point.y >= 0 && point.x <= width && point.y <= height) return point;
  throw new TabspecError(`the point ${point.x}, ${point.y} is outside the viewport of ${width} × ${height}`, {
    next: "Scroll first: points count from the viewport's corner",
  });
}

/** Raw input, which goes wherever the focus or the pointer is. */
export function sendInput(tab: Tab, progress: Progress, events: () => InputEvent[]): Promise<void> {
  const frameId = tab.mainFrame.id;
  return tab.elements.retry(
    progress,
    () =>
      tab.inputTurns.take(progress, async () => {
        await tab.selections.tell(progress, frameId);
        const password = await focusedPassword(tab, progress);
        await deliver(tab, progress, frameId, events(), password);
      }),
  );
}

export function aimOptions(
  tab: Tab,
  at: Located,
  count: number,
  purpose: AimOptions["purpose"],
  options: PointerOptions,
): AimOptions {
  return {
    purpose,
    force: options.force,
    position: options.position,
    staysPut: options.scroll === "none",
    realign: at.frameId === tab.mainFrame.id ? 0 : count,
  };
}

async function toViewport(
  tab: Tab,
  progress: Progress,
  frameId: string,
  inner: Point,
  options: AimOptions,
): Promise<Point> {
  let point = inner;
  for (const owner of await tab.elements.ownersOf(progress, frameId)) {
    point = await tab.elements.once(progress, owner.frameId, "aimThroughFrame", owner.key, point, options);
  }
  return point;
}

export async function aim(tab: Tab, progress: Progress, at: Located, options: AimOptions): Promise<Point> {
  const point = await tab.elements.once(progress, at.frameId, "aim", at.query, options);
  return toViewport(tab, progress, at.frameId, point, options);
}

function pressing(
  eventsAt: (tab: Tab, point: Point, options: PointerOptions) => InputEvent[],
): (tab: Tab, progress: Progress, target: Target, options: PointerOptions) => Promise<void> {
  return (tab, progress, target, options) =>
    act(tab, progress, target, async (at, count) => {
      const point = await aim(tab, progress, at, aimOptions(tab, at, count, "press", options));
      if (options.trial) await tab.link.call(progress, at.frameId, "settle");
      const events = () => options.trial ? tab.mouse.move(point) : eventsAt(tab, point, options);
      await deliver(tab, progress, at.frameId, tab.keyboard.modifiedBy(options.modifiers, events));
    }, options.force);
}

export const click: ReturnType<typeof pressing> = pressing(({ mouse }, point, options) => mouse.click(point, options));
export const tap: ReturnType<typeof pressing> = pressing((
  { keyboard: { modifiers } },
  point,
) => [{ type: "tap", ...point, modifiers }]);

export function hover(tab: Tab, progress: Progress, target: Target, options: PointerOptions): Promise<void> {
  return act(tab, progress, target, async (at, count) => {
    const rule = tab.driver.lacks.has("cssHover") &&
      await tab.elements.once(progress, at.frameId, "revealingHoverRule", at.query);
    if (rule) throw unsupported("cssHover", `the page has the rule ${rule}`);
    const point = await aim(tab, progress, at, aimOptions(tab, at, count, "hover", options));
    await deliver(
      tab,
      progress,
      at.frameId,
      tab.keyboard.modifiedBy(options.modifiers, () => tab.mouse.move(point)),
    );
  });
}

export async function setChecked(
  tab: Tab,
  progress: Progress,
  target: Target,
  wanted: boolean,
  options: PointerOptions,
): Promise<void> {
  const clicked = await act(tab, progress, target, async (at, count) => {
    const { frameId, query } = at;
    const aiming = aimOptions(tab, at, count, "press", options);
    const { key, point } = await tab.elements.once(progress, frameId, "aimToggle", query, wanted, aiming);
    if (options.trial) await tab.link.call(progress, frameId, "settle");
    if (!point || options.trial) return undefined;
    await deliver(
      tab,
      progress,
      frameId,
      tab.mouse.click(await toViewport(tab, progress, frameId, point, aiming)),
    );
    return { frameId, key, query };
  });
  if (!clicked) return;

  const start = performance.now();
  progress.obstacle = {
    reason: "it was clicked, but its state did not change",
    next: "The page cancels or undoes the click",
  };
  await progress.poll(async () => {
    const state = await tab.elements.inFrame(progress, clicked.frameId, "toggleState", clicked.key, clicked.query);
    // A page that took the toggle away has acted on the click.
    if (state === wanted || state === null) return true;
    if (performance.now() - start < TOGGLE_PATIENCE_MS) return undefined;
    throw new TabspecError(progress.obstacle!.reason, progress.obstacle);
  });
}

export function fill(tab: Tab, progress: Progress, target: Target, value: string, force?: boolean): Promise<void> {
  return act(tab, progress, target, async ({ frameId, query }) => {
    const prepare = () => tab.elements.once(progress, frameId, "prepareFill", query, value, force);
    const ready = await following(tab, progress, frameId, prepare);
    if (!ready) return;
    const events: InputEvent[] = value ? [{ type: "insertText", text: value }] : tab.keyboard.press("Delete");
    await deliver(tab, progress, frameId, events, ready.password && { ...ready.password, value: "" });
  });
}

export function type(
  tab: Tab,
  progress: Progress,
  target: Target,
  text: string,
  { delay }: { delay?: number },
): Promise<void> {
  return act(tab, progress, target, async ({ frameId, query }) => {
    const { password } = await tab.elements.once(progress, frameId, "prepareType", query, text !== "");
    await deliver(tab, progress, frameId, tab.keyboard.type(text, delay), password);
  });
}

export function press(tab: Tab, progress: Progress, target: Target, chord: string, holdMs?: number): Promise<void> {
  return act(tab, progress, target, async ({ frameId, query }) => {
    const events = tab.keyboard.press(chord, holdMs);
    const password = await passwordAt(tab, progress, { frameId, query }, events);
    await tab.elements.once(progress, frameId, "preparePress", query);
    await deliver(tab, progress, frameId, events, password);
  });
}

export function select(
  tab: Tab,
  progress: Progress,
  target: Target,
  choices: LenientChoice[],
  force?: boolean,
): Promise<string[]> {
  return act(
    tab,
    progress,
    target,
    ({ frameId, query }) =>
      following(tab, progress, frameId, () => tab.elements.once(progress, frameId, "select", query, choices, force)),
  );
}

export function upload(tab: Tab, progress: Progress, target: Target, files: Upload[]): Promise<void> {
  return act(
    tab,
    progress,
    target,
    ({ frameId, query }) =>
      following(tab, progress, frameId, async () => {
        const mark = () => tab.elements.once(progress, frameId, "markFileInput", query, files.length);
        if (await tab.driver.upload?.(progress, files, mark)) return;
        await tab.elements.once(progress, frameId, "setFiles", query, files);
      }),
  );
}

export function dispatchEvent(tab: Tab, progress: Progress, target: Target, type: string, init: object): Promise<void> {
  return act(
    tab,
    progress,
    target,
    ({ frameId, query }) =>
      following(tab, progress, frameId, () => tab.elements.once(progress, frameId, "dispatchEvent", query, type, init)),
  );
}

export function setFocus(tab: Tab, progress: Progress, target: Target, how: "focus" | "blur"): Promise<void> {
  return act(tab, progress, target, ({ frameId, query }) => tab.elements.once(progress, frameId, how, query));
}
