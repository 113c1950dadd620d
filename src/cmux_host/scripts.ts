/** Runs scripts in a tab, with cmux's time limits, CSP fallback and recovery. */
import * as z from "zod";
import { assetText } from "../base/assets.ts";
import { messageOf } from "../base/errors.ts";
import type { Call } from "./app.ts";
import type { ScriptResult, View } from "./engine.ts";
import { RpcError } from "./rpc_error.ts";
import { LATE, within } from "./timing.ts";

const CSP_WORDS = /unsafe-eval|content security policy|blocked by csp|refused to evaluate/i;
const TIMED_OUT = "Timed out waiting for JavaScript result";
const UNDEFINED = { __cmux_t: "undefined", __cmux_v: null };

const Evaluated = z.union([
  z.string().transform((value) => ({ value, problem: undefined })),
  z.object({ value: z.unknown().default(UNDEFINED), problem: z.string().optional() }),
]);
const MAX_RESULT_CHARS = 1_000_000;

export class ScriptError extends RpcError {
  constructor(message: string) {
    super("js_error", message);
  }
}

/** Rebinds `document`, and nothing else, to the selected frame's. */
function framePrelude({ app, tab }: Call): string {
  if (tab.frameSelector === null) return "";
  const args = `${JSON.stringify(tab.frameSelector)}, ${app.dialect.limitsResults}`;
  return `const document = ${assetText("host_frame.js")}(${args});`;
}

async function explainTimeout({ app, tab }: Call, opening: Promise<View>): Promise<string> {
  const view = await opening;
  if (!app.dialect.recoversHungPages || view.isHoldingCalls) return TIMED_OUT;
  const probe = view.call("return 1", "page").catch(() => {});
  if (await within(app.timing.probe, probe) !== LATE) return TIMED_OUT;
  // Another call may have found the same hang first.
  if (tab.view === opening) tab.replaceView();
  return `${TIMED_OUT}. The browser page was not responding and has been reloaded. Retry the command.`;
}

/**
 * Runs `body` as an async function.
 *
 * @throws {ScriptError}
 */
export async function runScript(
  call: Call,
  body: string,
  { limitMs = call.app.timing.script, world = "page" }: { limitMs?: number; world?: "page" | "isolated" } = {},
): Promise<unknown> {
  const { app, tab } = call;
  if (tab.firstCommit && await within(app.timing.firstCommit, tab.firstCommit.promise) === LATE) {
    throw new ScriptError("Timed out waiting for the browser document to become ready");
  }
  const opening = tab.view;
  const running = (await opening).call(framePrelude(call) + body, world)
    .catch((error): ScriptResult => ({ ok: false, message: messageOf(error) }));
  const result = await within(limitMs, running);
  if (result === LATE) throw new ScriptError(await explainTimeout(call, opening));
  if (result.ok) return result.json === undefined ? undefined : JSON.parse(result.json);
  throw new ScriptError(result.gone ? "Completion handler for function call is no longer reachable" : result.message);
}

/** What `browser.eval` does. */
export async function evaluate(call: Call, script: string): Promise<{ value: unknown; isIsolated: boolean }> {
  const { dialect, timing } = call.app;
  // A string, the usual result, needs no copying and so none of the page's built-ins.
  const body = `const __cmuxValue = await eval(${JSON.stringify(script)});
    return typeof __cmuxValue === "string" ? __cmuxValue
      : ${assetText("host_result.js")}(__cmuxValue, ${dialect.limitsResults && MAX_RESULT_CHARS});`;
  const run = (world: "page" | "isolated") => runScript(call, body, { limitMs: timing.longScript, world });

  let isIsolated = false;
  const { value, problem } = Evaluated.parse(
    await run("page").catch((first: Error) => {
      if (!CSP_WORDS.test(first.message)) throw first;
      isIsolated = true;
      return run("isolated").catch(({ message }: Error) => {
        throw message === first.message
          ? first
          : new ScriptError(`${first.message} (isolated-world retry: ${message})`);
      });
    }),
  );
  if (problem === "nonFinite") throw new RpcError("encode_error", "Failed to encode JSON");
  if (problem) throw new ScriptError(problem);
  if (dialect.limitsResults && typeof value === "string" && value.length > MAX_RESULT_CHARS) {
    throw new ScriptError(`Error: The result has over ${MAX_RESULT_CHARS} string characters`);
  }
  return { value, isIsolated };
}
