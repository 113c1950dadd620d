/** What `addInitScript` and its kind give, by which a test takes them back. */
import * as z from "zod";
import type { Browser } from "../../browser/browser.ts";
import { type Call, onSpec } from "../core/call.ts";
import { type Handed, handOwn } from "../core/remotes.ts";
import type { CallScope } from "../core/scope.ts";

type Undo = (scope: CallScope) => unknown;

const byBrowser = new WeakMap<Browser, (Undo | undefined)[]>();

export function disposable({ browser }: CallScope, undo: Undo): Handed {
  if (!byBrowser.has(browser)) byBrowser.set(browser, []);
  return Object.assign(handOwn("disposable", { id: byBrowser.get(browser)!.push(undo) - 1 }), { recordedKind: null });
}

export const dispose: Call<CallScope> = onSpec({
  effect: "sets",
  name: "disposable.dispose",
  isInternal: true,
  parameters: { id: z.number().int().nonnegative() },
  async run(scope, { id }) {
    const [undo] = byBrowser.get(scope.browser)?.splice(id, 1, undefined) ?? [];
    await undo?.(scope);
  },
});
