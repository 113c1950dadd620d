/** A tab's keyboard, mouse and screen. */
import * as z from "zod";
import type { InputEvent } from "../../../page/input_events.ts";
import type { Point } from "../../../page/protocol.ts";
import { onScreen, sendInput } from "../../../tab/actions.ts";
import type { Tab } from "../../../tab/tab.ts";
import { viewportSchema } from "../../../tab/viewport.ts";
import { type Calls, onTab } from "../call.ts";
import { button, keyOptions, milliseconds, options, text } from "../parameters.ts";
import type { OnTab } from "../scope.ts";

const clickCount = z.number().int().min(1).max(10).optional();
const delay = milliseconds.optional();
const buttonOptions = options({ button, clickCount });
const XY = { x: z.number(), y: z.number() };

function input({ tab, progress }: OnTab, events: (tab: Tab) => InputEvent[]): Promise<void> {
  return sendInput(tab, progress, () => events(tab));
}

function pointFor({ tab, syntax }: OnTab, point: Point): Point {
  return syntax.isLenient ? point : onScreen(tab, point);
}

export const DEVICES = {
  setViewportSize: onTab({
    effect: "acts",
    verb: "set the viewport",
    parameters: { viewport: viewportSchema },
    async run({ tab, progress }, { viewport }) {
      await tab.driver.setViewport(progress, viewport);
      await tab.elements.inFrame(progress, tab.mainFrame.id, "nextFrame");
    },
  }),

  "keyboard.press": onTab({
    effect: "acts",
    enters: "key",
    verb: "press",
    parameters: { key: z.string(), options: keyOptions },
    run: (scope, { key, options }) => input(scope, ({ keyboard }) => keyboard.press(key, options.delay)),
  }),
  "keyboard.type": onTab({
    effect: "acts",
    enters: "text",
    verb: "type",
    parameters: { text, options: keyOptions },
    run: (scope, { text, options }) => input(scope, ({ keyboard }) => keyboard.type(text, options.delay)),
  }),
  "keyboard.down": onTab({
    effect: "acts",
    enters: "key",
    verb: "hold",
    parameters: { key: z.string() },
    run: (scope, { key }) => input(scope, ({ keyboard }) => [keyboard.down(key)]),
  }),
  "keyboard.up": onTab({
    effect: "acts",
    enters: "release",
    verb: "release",
    parameters: { key: z.string() },
    run: (scope, { key }) => input(scope, ({ keyboard }) => [keyboard.up(key)]),
  }),
  "keyboard.insertText": onTab({
    effect: "acts",
    enters: "text",
    verb: "insert",
    parameters: { text },
    run: (scope, { text }) => input(scope, () => [{ type: "insertText", text }]),
  }),

  "mouse.move": onTab({
    effect: "acts",
    verb: "move the mouse",
    parameters: { ...XY, options: options({ steps: z.number().int().min(1).max(1000).optional() }) },
    run: (scope, { x, y, options }) => input(scope, ({ mouse }) => mouse.move({ x, y }, options.steps)),
  }),
  "mouse.down": onTab({
    effect: "acts",
    verb: "press the mouse",
    parameters: { options: buttonOptions },
    run: (scope, { options }) => input(scope, ({ mouse }) => [mouse.down(options.button, options.clickCount)]),
  }),
  "mouse.up": onTab({
    effect: "acts",
    verb: "release the mouse",
    parameters: { options: buttonOptions },
    run: (scope, { options }) => input(scope, ({ mouse }) => [mouse.up(options.button, options.clickCount)]),
  }),
  "mouse.click": onTab({
    effect: "acts",
    verb: "click",
    parameters: { ...XY, options: options({ button, clickCount, count: clickCount, delay }) },
    run: (scope, { x, y, options }) =>
      input(
        scope,
        (tab) => tab.mouse.click(pointFor(scope, { x, y }), { ...options, count: options.count ?? options.clickCount }),
      ),
  }),
  "mouse.dblclick": onTab({
    effect: "acts",
    verb: "double-click",
    parameters: { ...XY, options: options({ button, delay }) },
    run: (scope, { x, y, options }) =>
      input(scope, (tab) => tab.mouse.click(pointFor(scope, { x, y }), { ...options, count: 2 })),
  }),
  "mouse.wheel": onTab({
    effect: "acts",
    verb: "turn the wheel",
    parameters: { delta: z.strictObject({ deltaX: z.number().default(0), deltaY: z.number().default(0) }) },
    rearrange: (args) => typeof args[0] === "number" ? [{ deltaX: args[0], deltaY: args[1] }] : args,
    async run(scope, { delta }) {
      await input(scope, ({ mouse }) => [mouse.wheel(delta.deltaX, delta.deltaY)]);
      await scope.tab.elements.inFrame(scope.progress, scope.frameId, "nextFrame");
    },
  }),
} satisfies Calls<OnTab>;
