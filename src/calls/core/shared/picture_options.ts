/** The options that `screenshot()` and `toHaveScreenshot()` share. */
import * as z from "zod";
import { TabspecError } from "../../../base/errors.ts";
import type { Framing } from "../../../tab/capture.ts";
import type { Target } from "../../../tab/target.ts";
import { flag, selector } from "../parameters.ts";
import { documentOf, OWN_SYNTAX } from "../places.ts";
import type { OnTab } from "../scope.ts";

const length = z.number().positive();

export const PICTURE_OPTIONS = {
  fullPage: flag,
  clip: z.object({ x: z.number(), y: z.number(), width: length, height: length }).optional(),
  mask: z.array(selector).optional(),
  maskColor: z.string().optional(),
  animations: z.enum(["disabled", "allow"]).optional(),
  caret: z.enum(["hide", "initial"]).optional(),
  scale: z.enum(["css", "device"]).optional(),
  omitBackground: flag,
};

export type PictureOptions = z.output<z.ZodObject<typeof PICTURE_OPTIONS>> & { style?: string };

/** @param target What to show. Without steps, the page. */
export function toFraming(
  { places, tab }: OnTab,
  target: Target,
  given: PictureOptions,
): { subject: Target | "page" | "viewport"; framing: Framing } {
  const { fullPage, clip, mask = [], maskColor, animations, caret, scale, style, omitBackground } = given;
  if (target.steps.length && (fullPage || clip)) {
    throw new TabspecError(`it cannot show both one element and ${fullPage ? "the full page" : "a clip"}`);
  }
  const page = { tab, target: documentOf(tab.mainFrame.id), syntax: OWN_SYNTAX };
  return {
    subject: target.steps.length ? target : fullPage ? "page" : "viewport",
    framing: {
      clip,
      masks: mask.map((chosen) => places.narrow(page, chosen)),
      maskColor,
      isTransparent: omitBackground,
      isCssScale: scale === "css",
      freezing: { animations: animations === "disabled", caret: caret !== "initial", style },
    },
  };
}
