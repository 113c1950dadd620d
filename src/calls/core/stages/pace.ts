import { finishLoading } from "../../../browser/finish_loading.ts";
import type { Begun, Stage } from "./stage.ts";

/** In a patient run, no page is left while it is still loading. */
export const keepPace: Stage<Begun> = async ({ member: { about }, network, browser, progress }, next) => {
  const isLeaving = about === "destination" || about === "navigation";
  if (isLeaving && network.plan.pace === "patient") await finishLoading(browser, progress.signal);
  return await next({});
};
