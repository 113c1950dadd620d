/** Running a test's functions in a page or a worker, and handles for what they leave there. */
import { setImmediate } from "node:timers/promises";
import * as z from "zod";
import { memoize } from "../../base/memoize.ts";
import type { Progress } from "../../base/progress.ts";
import { EVALUATE_GLOBAL } from "../../page/protocol.ts";
import type { PageValue } from "../../tab/control.ts";
import { Retry } from "../../tab/elements.ts";
import { ElementArgument, evaluate, HeldValue, type PageCall, waitForFunction } from "../../tab/evaluation.ts";
import { toPageFunction } from "../../tab/page_function.ts";
import type { Tab } from "../../tab/tab.ts";
import { type Call, type Calls, onTab, type Traits } from "../core/call.ts";
import { code, flag, milliseconds, onlyTime, options } from "../core/parameters.ts";
import { Handed, handOwn, type Remotes, type ScriptValue } from "../core/remotes.ts";
import type { OnTab } from "../core/scope.ts";
import { FRAME_MS } from "../core/shared/documents.ts";
import { findElement, readyValue, toPageArguments } from "../core/shared/evaluation.ts";
import { MANNER } from "./adapt.ts";
import { exposer } from "./exposed.ts";

type Code = z.output<typeof code>;
/** Where a function runs, and what it gets before its own argument. */
type Subject = (scope: OnTab) => Promise<{ frameId: string; first: unknown[] }>;

const inDocument: Subject = ({ frameId }) => Promise.resolve({ frameId, first: [] });

const onItself: Subject = async (scope) => {
  const { receiver, frameId } = scope;
  if (receiver.kind === "value") return { frameId, first: [await readyValue(scope, receiver.id)] };
  const element = await findElement(scope);
  return { frameId: element.frameId, first: [new ElementArgument(element)] };
};

const onAllMatches: Subject = async ({ tab, progress, target }) => {
  const { frameId, value } = await tab.elements.on(progress, target, "keys");
  return { frameId, first: [value.map((key) => new ElementArgument({ frameId, key }))] };
};

function handValue(remotes: Remotes, held: ScriptValue): Handed {
  const facts = {
    id: remotes.holdValue(held),
    tab: remotes.browser.tabs.indexOf(held.tab),
    preview: held.value.preview,
  };
  return handOwn("value", facts, held.label);
}

async function handHeld(remotes: Remotes, progress: Progress, held: ScriptValue): Promise<Handed> {
  const { tab, value: { frameId, key, isNode }, label } = held;
  if (!isNode) return handValue(remotes, held);
  await held.prepare?.(progress);
  return remotes.handElement(
    tab,
    { frameId, key: await tab.elements.inFrame(progress, frameId, "borrow", key) },
    label,
  );
}

function heldFor(tab: Tab, told: PageValue, label: string): ScriptValue {
  const value = Object.assign(new HeldValue(told.frameId), { preview: told.preview, isNode: told.isNode });
  const hold = memoize(told.hold);
  const prepare = async (progress: Progress) => {
    // A worker gets our program with the first function that it runs.
    await evaluate(tab, progress, { frameId: told.frameId, code: "0", args: [] });
    await hold(value.key);
  };
  return { tab, value, label, prepare };
}

/** It costs the page nothing until it is used. */
export function handPageValue(remotes: Remotes, tab: Tab, told: PageValue, label: string): Handed {
  return handValue(remotes, heldFor(tab, told, label));
}

export function handPageElement(remotes: Remotes, progress: Progress, tab: Tab, told: PageValue, label: string) {
  return handHeld(remotes, progress, heldFor(tab, told, label));
}

async function callFor(scope: OnTab, subject: Subject, fn: Code, arg: unknown, exposes?: boolean): Promise<PageCall> {
  const expose = exposes ? await exposer(scope) : undefined;
  const { frameId, first } = await subject(scope);
  return { frameId, code: fn, args: [...first, ...await toPageArguments(scope, [arg], expose)], ...MANNER };
}

async function forHandle(scope: OnTab, call: PageCall, label = scope.label): Promise<Handed> {
  const { tab, progress, remotes } = scope;
  const value = new HeldValue(call.frameId);
  await evaluate(tab, progress, { ...call, into: value });
  return await handHeld(remotes, progress, { tab, value, label });
}

function evaluating(subject: Subject, traits: Partial<Traits>, givesHandle = false): Call<OnTab> {
  return onTab({
    effect: "acts",
    about: "pageData",
    fidelity: "exact",
    verb: subject === inDocument ? "evaluate" : "evaluate on",
    ...traits,
    parameters: { fn: code, arg: z.unknown().optional(), options: options({ exposeFunctions: flag }) },
    async run(scope, { fn, arg, options }) {
      const call = await callFor(scope, subject, fn, arg, options.exposeFunctions);
      // The limit is for finding the element. How long the function takes is its own business.
      scope.progress.liftDefaultLimit();
      return await (givesHandle ? forHandle(scope, call) : evaluate(scope.tab, scope.progress, call));
    },
  });
}

function evaluations(subject: Subject, traits: Partial<Traits>): Calls<OnTab> {
  return { evaluate: evaluating(subject, traits), evaluateHandle: evaluating(subject, traits, true) };
}

export const IN_DOCUMENT: Calls<OnTab> = evaluations(inDocument, { isLong: true, defaultTimeout: "none" });
export const ON_ITSELF: Calls<OnTab> = evaluations(onItself, { defaultTimeout: "none" });
export const evaluateOnFirst: Call<OnTab> = evaluating(onItself, {});
export const evaluateOnAll: Call<OnTab> = evaluating(onAllMatches, {});

const readsOwn = { effect: "reads", about: "pageData", fidelity: "exact", verb: "read" } as const;

export const ON_ANY_HANDLE: Calls<OnTab> = {
  ...ON_ITSELF,
  jsonValue: onTab({
    ...readsOwn,
    run: async (scope) => evaluate(scope.tab, scope.progress, await callFor(scope, onItself, "(it) => it", undefined)),
  }),
  getProperty: onTab({
    ...readsOwn,
    parameters: { name: z.string() },
    run: (scope, { name }) => propertyOf(scope, name),
  }),
  getProperties: onTab({
    ...readsOwn,
    async run(scope) {
      const listing =
        "(it) => { const names = []; for (const name in Object(it) === it ? it : {}) names.push(name); return names }";
      const names = await evaluate(scope.tab, scope.progress, await callFor(scope, onItself, listing, undefined));
      return new Map(
        await Promise.all((names as string[]).map(async (name) => [name, await propertyOf(scope, name)] as const)),
      );
    },
  }),
};

async function propertyOf(scope: OnTab, name: string): Promise<Handed> {
  return await forHandle(
    scope,
    await callFor(scope, onItself, "(it, name) => it[name]", name),
    `${scope.label}.${name}`,
  );
}

export const ON_VALUE: Calls<OnTab> = {
  ...ON_ANY_HANDLE,
  dispose: onTab({
    effect: "reads",
    verb: "dispose of",
    // The record of a wait's result has never had this.
    isStep: false,
    outlivesReceiver: () => true,
    async run({ tab, progress, remotes, receiver, frameId }) {
      const held = remotes.value((receiver as { id: number }).id);
      // A call that was made just before may not have looked at its arguments yet.
      await setImmediate();
      held.isDisposed = true;
      if (tab.closed.aborted) return;
      await evaluate(tab, progress, { frameId, code: `${EVALUATE_GLOBAL}.release("${held.value.key}")`, args: [] })
        .catch(() => {});
    },
  }),
};

export const waitForValue: Call<OnTab> = onTab({
  effect: "waits",
  about: "pageData",
  fidelity: "exact",
  verb: "wait for",
  parameters: {
    fn: code,
    arg: z.unknown().optional(),
    options: options({ polling: z.union([milliseconds.positive(), z.literal("raf")]).optional() }),
  },
  async run(scope, { fn, arg, options: { polling } }) {
    const { tab, progress, remotes, label } = scope;
    const value = new HeldValue(scope.frameId);
    const call = { ...await callFor(scope, inDocument, fn, arg), into: value };
    const intervalMs = polling === "raf" ? FRAME_MS : polling;
    const found = await waitForFunction(tab, progress, call, { intervalMs, endsOnThrow: true });
    const held = { tab, value, label };
    // A page that has navigated since has no element to give.
    const { remote } = await handHeld(remotes, progress, held).catch(() => handValue(remotes, held));
    // Its value is known already, so asking for that is no further step, and works after a navigation.
    if (remote.kind === "own") remote.facts.known = { value: found };
    return Object.assign(new Handed(remote, found), { recordedKind: "boxed" });
  },
});

export const waitOnElement: Call<OnTab> = onTab({
  effect: "waits",
  verb: "wait for",
  parameters: { fn: code, arg: z.unknown().optional(), options: onlyTime },
  run: (scope, { fn, arg }) =>
    scope.tab.elements.retry(scope.progress, async () => {
      const code = `async (...args) => !!await (${toPageFunction(fn)}\n)(...args)`;
      if (await evaluate(scope.tab, scope.progress, await callFor(scope, onItself, code, arg))) return;
      scope.progress.obstacle = { reason: "it still gives a falsy value" };
      throw new Retry();
    }),
});
