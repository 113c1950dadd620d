import { TabspecError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import { MAIN_FRAME } from "../../page/cmux/wire.ts";
import type { PageChannel } from "./channel.ts";
import { HUB } from "./scripts.ts";

/** The page cannot stop a navigation that cmux has begun, so its `beforeunload` handlers are asked first. */
export async function askToLeave(progress: Progress, channel: PageChannel): Promise<void> {
  if (await channel.runInPage(progress, `"" + ${HUB}.mayLeave?.()`, MAIN_FRAME) !== "false") return;
  throw new TabspecError("the page asked whether to leave, and its beforeunload dialog was dismissed", {
    next: 'Call tab.setDialogPolicy("accept") first',
  });
}
