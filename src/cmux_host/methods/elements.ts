import * as z from "zod";
import { type Call, type Methods, onTab, type Result } from "../app.ts";
import { operate } from "../operations.ts";
import type { ActionName } from "../page/actions.ts";
import { Fields, type Params } from "../params.ts";
import { optionalSelector, requiredSelector } from "../refs.ts";
import { missing, notFound, RpcError } from "../rpc_error.ts";
import { waitInPage } from "./scripting.ts";
import { snapshotAfter } from "./snapshot.ts";

const RETRY_STEP_MS = 80;
const Acted = z.object({ status: z.enum(["done", "missing", "failed"]), value: z.unknown().optional() });

const none = () => "";
/** The selector actions of every release, with how each reads its argument. */
const ARGUMENTS: Record<Exclude<ActionName, "set_input_files">, (params: Params) => string> = {
  "click": none,
  "dblclick": none,
  "hover": none,
  "focus": none,
  "type": (params) => params.string("text") ?? missing("text"),
  "fill": (params) => params.rawString("text", "value") ?? missing("text/value"),
  "check": none,
  "uncheck": none,
  "select": (params) => params.string("value", "text") ?? missing("value"),
  "scroll_into_view": none,
  "highlight": none,
  "get.text": none,
  "get.html": none,
  "get.value": none,
  "get.attr": (params) => params.string("attr", "name") ?? missing("attr/name"),
  "get.box": none,
  "get.styles": (params) => params.string("property") ?? "",
  "is.visible": none,
  "is.enabled": none,
  "is.checked": none,
};

async function reportMissing(call: Call, action: string, selector: string, attempts: number): Promise<never> {
  const hint = "Take a new snapshot to see the current elements.";
  const diagnosis = await operate(call, Fields, ["diagnose", selector]).catch(() => ({}));
  const data = { selector, action, retry_attempts: attempts, hint, ...diagnosis };
  return notFound(`Element "${selector}" not found or not visible. ${hint}`, data);
}

export async function selectorAction(call: Call, action: ActionName, argument: string): Promise<Result> {
  const selector = requiredSelector(call);
  const allowed = Math.max(1, call.params.integer("retry_attempts") ?? 3);
  for (let attempts = 1;; attempts++) {
    const { status, value } = await operate(call, Acted, ["act", action, selector, argument]);
    if (status === "done") return { action, attempts, value, ...await snapshotAfter(call) };
    if (status === "failed") throw new RpcError("js_error", "Browser action failed", { action, selector });
    const condition = JSON.stringify({ kind: "selector", text: selector });
    const hasAppeared = attempts < allowed && await waitInPage(call, condition, RETRY_STEP_MS * (allowed - attempts));
    if (!hasAppeared) return reportMissing(call, action, selector, attempts);
  }
}

export const ELEMENT_METHODS: Methods = {
  ...Object.fromEntries(
    Object.entries(ARGUMENTS).map(([name, argumentIn]) => [
      `browser.${name}`,
      onTab((call) => selectorAction(call, name as ActionName, argumentIn(call.params))),
    ]),
  ),

  "browser.scroll": onTab(async (call) => {
    const selector = optionalSelector(call) ?? null;
    const [dx, dy] = [call.params.integer("dx") ?? 0, call.params.integer("dy") ?? 0];
    const isFound = await operate(call, z.boolean(), ["scroll", selector, dx, dy]);
    return isFound ? snapshotAfter(call) : reportMissing(call, "scroll", selector!, 1);
  }),

  "browser.get.count": onTab(async (call) => ({
    count: await operate(call, z.number(), ["count", requiredSelector(call)]),
  })),
};
