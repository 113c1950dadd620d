/** A test's own functions, which its pages can call. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import { decodeValue } from "../../base/value_codec.ts";
import type { Context } from "../../browser/context.ts";
import { EVALUATE_GLOBAL } from "../../page/protocol.ts";
import { controlOf } from "../../tab/control.ts";
import { CallbackArgument, evaluate } from "../../tab/evaluation.ts";
import type { ScriptFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTabOrContext } from "../core/call.ts";
import { scriptFunction } from "../core/parameters.ts";
import { documentOf } from "../core/places.ts";
import { handOwn } from "../core/remotes.ts";
import type { OnTab, OnTabOrContext } from "../core/scope.ts";
import { toPageArguments } from "../core/shared/evaluation.ts";
import { MANNER } from "./adapt.ts";
import { addInitScript, inEveryFrame } from "./all_frames.ts";
import { disposable } from "./disposables.ts";

interface Exposed {
  name: string;
  fn: ScriptFunction;
  /** Without it, all of the context's. */
  tab: Tab | undefined;
  /** Its first argument says where the call came from. */
  takesSource?: boolean;
}

/** A page is not trusted. */
const callSchema = z.object({ name: z.string(), id: z.string(), args: z.array(z.unknown()) });

const byContext = new WeakMap<Context, { all: Set<Exposed>; ready: Promise<void> }>();

async function answer(scope: OnTabOrContext, tab: Tab, frameId: string, payload: string): Promise<void> {
  const { remotes, context } = scope;
  const { name, id, args } = callSchema.parse(decodeValue(payload, (_, text) => text));
  const found = byContext.get(context)!.all.values().find((each) => each.name === name && (each.tab ?? tab) === tab);
  const source = found?.takesSource ? [handOwn("source", { frame: remotes.handFrame(tab, frameId) })] : [];
  const outcome = await found?.fn.own?.call(...source, ...args) ??
    { thrown: new Error(`${name} is no longer exposed`) };
  using progress = new Progress(tab.closed);
  const inFrame = { ...scope, tab, progress, frameId, target: documentOf(frameId) } as OnTab;
  const given = [id, "thrown" in outcome, "thrown" in outcome ? outcome.thrown : outcome.value];
  const code = `(...args) => ${EVALUATE_GLOBAL}.answer(...args)`;
  await evaluate(tab, progress, {
    frameId,
    code,
    args: await toPageArguments(inFrame, given, () => undefined),
    ...MANNER,
  });
}

/** @returns Those of the context, once its pages can reach them. */
async function exposedIn(scope: OnTabOrContext): Promise<Set<Exposed>> {
  const { context, progress } = scope;
  if (!byContext.has(context)) {
    controlOf(context.driver);
    // The document that called may have gone before its answer is there.
    const listen = (tab: Tab) =>
      tab.driver.events.on("binding", ({ frameId, payload }) => answer(scope, tab, frameId, payload).catch(() => {}));
    context.tabs.forEach(listen);
    context.events.on("tab", listen);
    byContext.set(context, { all: new Set(), ready: context.driver.emulate(progress, { hasBinding: true }) });
  }
  const { all, ready } = byContext.get(context)!;
  await ready;
  return all;
}

/** For `exposeFunctions`. @returns What turns a function among a call's arguments into one that the page can call. */
export async function exposer(scope: OnTabOrContext): Promise<(fn: ScriptFunction) => CallbackArgument> {
  const all = await exposedIn(scope);
  return (fn) => {
    // No page that was not given the function can guess this.
    const name = crypto.randomUUID();
    all.add({ name, fn, tab: scope.tab });
    return new CallbackArgument(name);
  };
}

function exposing(takesSource: boolean): Call<OnTabOrContext> {
  return onTabOrContext({
    effect: "sets",
    needsAwait: "unlessLate",
    verb: "expose",
    parameters: { name: z.string(), fn: scriptFunction },
    async run(scope, { name, fn }) {
      const [all, { tab }] = [await exposedIn(scope), scope];
      if (all.values().some((other) => other.name === name && (!tab || !other.tab || other.tab === tab))) {
        throw new TabspecError(`Function "${name}" has been already registered`, { next: "Choose another name" });
      }
      const [exposed, key] = [{ name, fn, tab, takesSource }, JSON.stringify(name)];
      all.add(exposed);
      const source = `globalThis[${key}] = ${EVALUATE_GLOBAL}.callerOf(${key})`;
      const remove = await addInitScript(scope, source);
      await inEveryFrame(scope, `void (${source})`);
      return disposable(scope, async ({ progress }) => {
        all.delete(exposed);
        await Promise.all([remove(), inEveryFrame({ ...scope, progress }, `delete globalThis[${key}]`)]);
      });
    },
  });
}

export const EXPOSING: Calls<OnTabOrContext> = { exposeFunction: exposing(false), exposeBinding: exposing(true) };
