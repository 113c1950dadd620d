/** `context.newCDPSession`. The protocol reaches every file and host, so only code with the user's own rights may have it. */
import * as z from "zod";
import { UnsupportedError } from "../../base/errors.ts";
import type { Browser } from "../../browser/browser.ts";
import { controlOf, type ProtocolSession } from "../../tab/control.ts";
import { type Call, type Calls, onContext, onSpec } from "../core/call.ts";
import { ScriptObject } from "../core/receivers.ts";
import { handOwn } from "../core/remotes.ts";
import type { CallScope, OnContext } from "../core/scope.ts";

const sessions = new WeakMap<Browser, ProtocolSession[]>();
const id = z.number().int().nonnegative();

export const newCDPSession: Call<OnContext> = onContext({
  effect: "sets",
  verb: "open a protocol session",
  parameters: {
    page: z.instanceof(ScriptObject).refine(({ receiver }) => receiver.kind === "page", "expected a page"),
  },
  async run({ workspace, places, browser, recorder }, { page }) {
    if (!workspace.isOpen) {
      throw new UnsupportedError("it would lead out of the sandbox", { next: "Run this file with tabspec test" });
    }
    recorder.record.unrepeatable ??= "it speaks the browser's protocol itself";
    const session = await controlOf(places.find(page.receiver)!.tab.driver).openSession();
    const all = sessions.set(browser, [...sessions.get(browser) ?? [], session]).get(browser)!;
    const handed = handOwn("session", { id: all.length - 1 });
    handed.follow = (tell) =>
      session.onEvent((method, params) => tell(`session ${all.length - 1}`, "event", { method, params }));
    return handed;
  },
});

export const ON_SESSIONS: Calls<CallScope> = {
  "internal.sendToSession": onSpec({
    effect: "sets",
    name: "cdpSession.send",
    isInternal: true,
    isLong: true,
    parameters: { id, method: z.string(), params: z.looseObject({}).optional() },
    run: ({ browser }, { id, method, params }) => sessions.get(browser)![id]!.send(method, params),
  }),
  "internal.detachSession": onSpec({
    effect: "sets",
    name: "cdpSession.detach",
    isInternal: true,
    parameters: { id },
    run: ({ browser }, { id }) => sessions.get(browser)![id]!.detach(),
  }),
};
