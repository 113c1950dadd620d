/** Runs a cell's functions in a frame. */
import * as z from "zod";
import { assetText } from "../../base/assets.ts";
import type { View } from "../engine.ts";
import { within } from "../timing.ts";
import { NativeError, notImitated } from "./native_error.ts";
import { AGENT } from "./wire.ts";

const CHOOSER_SEARCH_MS = 500;

/** JSON text, or what was thrown. */
const Outcome = z.union([z.string(), z.object({ code: z.coerce.string(), name: z.string(), message: z.string() })]);
const Click = z.object({ element: z.string(), time: z.number() }).nullable();

export interface Evaluation {
  source: string;
  world?: "page" | "agent";
  frameId?: string;
  args?: unknown[];
  /** Elements of the agent's, which come before `args`. */
  handles?: string[];
}

export const agentSource = () => `${AGENT} ??= ${assetText("host_repl_agent.js")}();`;

async function run(view: View, { source, world = "agent", frameId, args = [] }: Evaluation, elements: string) {
  const values = `JSON.parse(${JSON.stringify(JSON.stringify(args))})`;
  const body = `${world === "agent" ? agentSource() : ""}
    try {
      return JSON.stringify(await (${source}\n)(...${elements}, ...${values})) ?? "null";
    } catch (error) {
      const { code, name = "Error", message = error } = error ?? {};
      return { code: code || "evaluation", name: String(name), message: String(message) };
    }`;
  const result = await view.call(body, world, frameId);
  if (!result.ok) {
    // Only WebKitGTK's way into a lower frame is subject to that.
    if (result.message.startsWith("EvalError")) {
      notImitated("On WebKitGTK, the page world of a frame whose CSP forbids eval");
    }
    throw new NativeError(result.gone ? "stale" : "evaluation", result.message);
  }
  const outcome = Outcome.parse(JSON.parse(result.json!));
  if (typeof outcome === "string") return JSON.parse(outcome) as unknown;
  throw new NativeError(outcome.code, outcome.message, outcome.name);
}

export async function evaluate(view: View, evaluation: Evaluation): Promise<unknown> {
  const { world, frameId, handles = [] } = evaluation;
  if (!handles.length) return run(view, evaluation, "[]");
  if (world !== "page") return run(view, evaluation, `${JSON.stringify(handles)}.map(${AGENT}.element)`);
  // Elements get from one world to the other as the targets of an event.
  const key = crypto.randomUUID();
  const listen = `(key) => {
    const found = [], hear = (event) => found.push(event.composedPath()[0]);
    addEventListener(key, hear, true);
    window[Symbol.for(key)] = (count) => {
      delete window[Symbol.for(key)];
      removeEventListener(key, hear, true);
      if (found.length < count) throw Object.assign(new Error("The element is not in the document"), { code: "stale" });
      return found;
    };
  }`;
  await evaluate(view, { source: listen, world, frameId, args: [key] });
  await evaluate(view, { source: `${AGENT}.announce`, frameId, args: [handles, key] });
  return run(view, evaluation, `window[Symbol.for("${key}")](${handles.length})`);
}

/** The file input that was clicked last, in any frame. One that is in no document cannot be found. */
export async function findChooserInput(view: View): Promise<{ frameId?: string; element?: string }> {
  let latest = { time: 0, input: {} };
  const ask = async (frameId: string) => {
    const click = Click.parse(await evaluate(view, { source: `${AGENT}.takeFileClick`, frameId }));
    if (click && click.time > latest.time) latest = { time: click.time, input: { frameId, element: click.element } };
  };
  await within(
    CHOOSER_SEARCH_MS,
    view.frames().then((all) => Promise.allSettled(all.map(({ frameId }) => ask(frameId)))),
  );
  return latest.input;
}
