import { assetText } from "../../base/assets.ts";
import { type Call, type Methods, onTab } from "../app.ts";
import { optionalSelector } from "../refs.ts";
import { missing, RpcError } from "../rpc_error.ts";
import { evaluate, runScript, ScriptError } from "../scripts.ts";

const WAIT_SLACK_MS = 1000;
const MAX_WAIT_MS = 2 ** 31 - 1 - WAIT_SLACK_MS;
const ISOLATED = {
  content_world: "isolated",
  content_world_note: "The page's CSP blocked eval, so the script ran in an isolated world without page globals",
};

/** @param condition The source of a `Condition`. */
export async function waitInPage(call: Call, condition: string, timeoutMs: number): Promise<boolean> {
  const ms = Math.min(timeoutMs, MAX_WAIT_MS);
  const body = `return ${assetText("host_wait.js")}(document, ${condition}, ${ms})`;
  return await runScript(call, body, { limitMs: ms + WAIT_SLACK_MS }) === true;
}

function conditionOf(call: Call): string {
  const selector = optionalSelector(call);
  if (selector) return JSON.stringify({ kind: "selector", text: selector });
  for (const kind of ["url_contains", "text_contains", "load_state"]) {
    const text = call.params.string(kind);
    if (text) return JSON.stringify({ kind, text: kind === "load_state" ? text.toLowerCase() : text });
  }
  // Inlined, so that no CSP stops it.
  const expression = call.params.string("function");
  if (expression) return `{ kind: "function", test: () => (${expression}) }`;
  return JSON.stringify({ kind: "load_state", text: "complete" });
}

/** Runs `source` at the start of every later document, and once now. */
export async function runAlways(call: Call, source: string): Promise<void> {
  // An engine may wait for a busy page here. The evaluation below has the time limit.
  const adding = call.tab.addStartScript(source).catch(() => {});
  await evaluate(call, source).then(() => adding, () => {});
}

export const SCRIPTING_METHODS: Methods = {
  "browser.eval": onTab(async (call) => {
    const { value, isIsolated } = await evaluate(call, call.params.string("script") ?? missing("script"));
    return { value, ...isIsolated && ISOLATED };
  }),

  "browser.addscript": onTab(async (call) => {
    const { value } = await evaluate(call, call.params.string("script", "content") ?? missing("script"));
    return { value };
  }),

  "browser.addinitscript": onTab(async (call) => {
    const source = call.params.string("script", "content") ?? missing("script");
    const scripts = ++call.tab.added.scripts;
    await runAlways(call, source);
    return { scripts };
  }),

  "browser.wait": onTab(async (call) => {
    const timeout_ms = Math.max(1, call.params.integer("timeout_ms") ?? 5000);
    const isMet = await waitInPage(call, conditionOf(call), timeout_ms).catch((error) => {
      if (!(error instanceof ScriptError)) throw error;
      throw new RpcError("js_error", `Wait condition could not be evaluated: ${error.message}`, {
        timeout_ms,
        url: call.tab.url,
        hint: "Check that the page has loaded, with browser.url.get",
      });
    });
    if (!isMet) throw new RpcError("timeout", "Condition not met before timeout", { timeout_ms });
    return { waited: true };
  }),
};
