/** The options that `screenshot()` and `toHaveScreenshot()` share. */
import * as z from "zod";
import { TabspecError } from "../base/errors.ts";
import type { Framing } from "../tab/capture.ts";
import type { Target } from "../tab/target.ts";
import type { CallContext } from "./definition.ts";
import { narrow, placeOf } from "./locators.ts";
import { flag, selector } from "./parameters.ts";

const length = z.number().positive();

export const PICTURE_OPTIONS = {
  fullPage: flag,
  clip: z.object({ x: z.number(), y: z.number(), width: length, height: length }).optional(),
  mask: z.array(selector).optional(),
  maskColor: z.string().optional(),
  animations: z.enum(["disabled", "allow"]).optional(),
  caret: z.enum(["hide", "initial"]).optional(),
  scale: z.enum(["css", "device"]).optional(),
  omitBackground: z.literal(false, "a transparent background is not supported").optional(),
};

export type PictureOptions = z.output<z.ZodObject<typeof PICTURE_OPTIONS>> & { style?: string };

/** @param target What to show. Without steps, the page. */
export function toFraming(
  { remotes, tab }: CallContext,
  target: Target,
  given: PictureOptions,
): { subject: Target | "page" | "viewport"; framing: Framing } {
  const { fullPage, clip, mask = [], maskColor, animations, caret, scale, style } = given;
  if (target.steps.length && (fullPage || clip)) {
    throw new TabspecError(`it cannot show both one element and ${fullPage ? "the full page" : "a clip"}`);
  }
  const page = placeOf(remotes, { kind: "tab", tab: remotes.tabs.indexOf(tab) });
  return {
    subject: target.steps.length ? target : fullPage ? "page" : "viewport",
    framing: {
      clip,
      masks: mask.map((chosen) => narrow(remotes, page, chosen)),
      maskColor,
      isCssScale: scale === "css",
      stilling: { animations: animations === "disabled", caret: caret !== "initial", style },
    },
  };
}
