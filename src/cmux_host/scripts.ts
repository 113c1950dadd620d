/** Runs scripts in a tab, with cmux's time limits, CSP fallback and recovery. */
import * as z from "zod";
import { assetText } from "../base/assets.ts";
import { messageOf } from "../base/errors.ts";
import type { Call } from "./app.ts";
import type { ScriptResult, View } from "./engine.ts";
import type { Problem } from "./page/result_entry.ts";
import { AppCrash, RpcError } from "./rpc_error.ts";
import { LATE, within } from "./timing.ts";

const CSP_WORDS = /unsafe-eval|content security policy|blocked by csp|refused to evaluate/i;
const TIMED_OUT = "Timed out waiting for JavaScript result";
const UNDEFINED = { __cmux_t: "undefined", __cmux_v: null };

const Evaluated = z.union([
  z.string().transform((value) => ({ value, problem: undefined })),
  z.object({
    value: z.unknown().default(UNDEFINED),
    problem: z.enum(["nonFinite", "unsupported", "cycle", "rectangle"]).optional(),
  }),
]);

export class ScriptError extends RpcError {
  constructor(message: string) {
    super("js_error", message);
  }
}

/** Rebinds `document`, and nothing else, to the selected frame's. */
function framePrelude({ tab: { frameSelector } }: Call): string {
  if (frameSelector === null) return "";
  return `const document = ${assetText("host_frame.js")}(${JSON.stringify(frameSelector)});`;
}

/** Loads a page that was unloaded, and waits a while for the first commit. */
export async function hasDocument({ app, tab }: Call): Promise<boolean> {
  tab.wake();
  if (!tab.firstCommit) return !tab.isCrashed;
  return await within(app.timing.firstCommit, tab.firstCommit.promise) === true;
}

async function explainTimeout({ app, tab }: Call, opening: Promise<View>): Promise<string> {
  const view = await opening;
  if (!app.dialect.recoversHungPages || view.isHoldingCalls) return TIMED_OUT;
  if (app.dialect.answersRealDialogs && view.dialogs.length) return TIMED_OUT;
  const probe = view.call("return 1", "page").catch(() => {});
  if (await within(app.timing.probe, probe) !== LATE) return TIMED_OUT;
  // Another call may have found the same hang first.
  if (tab.view === opening) tab.replaceView();
  return app.say("The browser page was not responding and has been reloaded. Retry the command.");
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
  if (!await hasDocument(call)) {
    throw new ScriptError(app.say("Timed out waiting for the browser document to become ready"));
  }
  const opening = tab.view;
  const running = (await opening).call(framePrelude(call) + body, world)
    .catch((error): ScriptResult => ({ ok: false, message: messageOf(error) }));
  const result = await within(limitMs, running);
  if (result === LATE) throw new ScriptError(await explainTimeout(call, opening));
  if (result.ok) return result.json === undefined ? undefined : JSON.parse(result.json);
  throw new ScriptError(result.gone ? "Completion handler for function call is no longer reachable" : result.message);
}

function errorFor({ app }: Call, problem: Problem): Error {
  if (problem === "nonFinite") return new RpcError("encode_error", "Failed to encode JSON");
  if (problem === "unsupported") {
    return new ScriptError("JavaScript execution returned a result of an unsupported type");
  }
  return app.dialect.copiesResults ? new ScriptError(`Error: ${app.say("The result has a cycle")}`) : new AppCrash();
}

/** What `browser.eval` does. */
export async function evaluate(call: Call, script: string): Promise<{ value: unknown; isIsolated: boolean }> {
  const { dialect, timing } = call.app;
  // A string, the usual result, needs no copying and so none of the page's built-ins.
  const body = `const __cmuxValue = await eval(${JSON.stringify(script)});
    return typeof __cmuxValue === "string" ? __cmuxValue
      : ${assetText("host_result.js")}(__cmuxValue, ${dialect.copiesResults});`;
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
  if (problem) throw errorFor(call, problem);
  return { value, isIsolated };
}
