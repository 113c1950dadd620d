/** `Deno.test` and its steps, on top of a module's `test`. */
import { track } from "../call_tracking.ts";
import { captureSite } from "../stack.ts";
import { closedObject } from "../unknown_member.ts";
import { asking } from "./parameter_names.ts";
import { runStep } from "./steps.ts";
import type { HookKind } from "./suite.ts";
import { checkKeys, checkTime, misuse, type Registry } from "./test_api.ts";
import { type RunningTest, Skip } from "./test_info.ts";

type Body = (context: object) => unknown;
type Declare = (title: string, body: unknown) => void;

interface Definition extends Record<string, unknown> {
  name: string;
  fn: Body;
}

/** Deno's options of which only one value says what happens here. */
const FIXED = { sanitizeOps: false, sanitizeResources: false, sanitizeExit: true, permissions: "inherit" };

/** A name, options and a function, in any of Deno's forms. */
function parseDefinition(what: string, args: unknown[], known: string[]): Definition {
  const given: Record<string, unknown> = {};
  for (const arg of args) {
    Object.assign(given, typeof arg === "string" ? { name: arg } : typeof arg === "function" ? { fn: arg } : arg);
  }
  const { fn, name = args.includes(fn) ? (fn as Body | undefined)?.name : undefined } = given;
  if (typeof fn !== "function" || typeof name !== "string" || !name) {
    throw misuse(what, "it takes a name and a function", `Write ${what}("name", async (t) => …)`);
  }
  checkKeys(what, given, ["name", "fn", "ignore", ...known, ...Object.keys(FIXED)]);
  for (const [key, value] of Object.entries(FIXED)) {
    if ((given[key] ?? value) !== value) {
      throw misuse(what, `in a spec, "${key}" can only be ${JSON.stringify(value)}`, "Leave it out");
    }
  }
  return { ...given, name, fn: fn as Body };
}

/** @param onFailure Hears that one of its steps has failed. */
function contextOf(running: RunningTest, name: string, onFailure: () => void, parent?: object): object {
  // As in Deno, a step that fails gives false and fails its test, which goes on.
  async function run({ name, fn, ignore }: Definition): Promise<boolean> {
    if (ignore) {
      running.annotations.push({ type: "ignored step", description: name });
      return false;
    }
    let hasPassed = true;
    const fail = () => (hasPassed = false, onFailure());
    try {
      await runStep(running, name, () => fn(contextOf(running, name, fail, context)), {});
    } catch (error) {
      if (error instanceof Skip) throw error;
      if (error instanceof Error) Reflect.set(error, "message", `${error.message}\n(In the step "${name}".)`);
      running.errors.push(error);
      fail();
    }
    return hasPassed;
  }
  const context: object = closedObject("t", {
    name,
    parent,
    step(...args: unknown[]) {
      const definition = parseDefinition("t.step", args, []);
      // It begins once it is tracked, so that a missing await is blamed on the step and not on a call inside it.
      return track({ name: "t.step", site: captureSite() }, Promise.resolve(definition).then(run));
    },
  });
  return context;
}

export function makeDenoTest(registry: Registry, moduleTest: object): object {
  const test = moduleTest as Declare & Record<"only" | "skip", Declare> & Record<HookKind, (body: unknown) => void>;
  const declaring = (preset: object) => (...args: unknown[]) => {
    const { name, fn, ignore, only, timeout } = parseDefinition("Deno.test", [...args, preset], ["only", "timeout"]);
    const limit = timeout === undefined ? undefined : checkTime("Deno.test", timeout);
    const body = () => {
      if (limit !== undefined) registry.running!.setTimeout(limit);
      return fn(contextOf(registry.running!, name, () => {}));
    };
    (ignore ? test.skip : only ? test.only : test)(name, asking([], body));
  };
  const hooking = (kind: HookKind) => (fn: unknown) => {
    if (typeof fn !== "function") throw misuse(`Deno.test.${kind}`, "it takes a function");
    test[kind](asking([], () => fn()));
    // Deno runs the latest of these first.
    const { hooks } = registry.suite!;
    if (kind.startsWith("after")) hooks.unshift(hooks.pop()!);
  };
  return closedObject(
    "Deno.test",
    Object.assign(declaring({}), {
      only: declaring({ only: true }),
      ignore: declaring({ ignore: true }),
      beforeAll: hooking("beforeAll"),
      beforeEach: hooking("beforeEach"),
      afterEach: hooking("afterEach"),
      afterAll: hooking("afterAll"),
    }),
    { skip: "Deno.test.ignore", each: "a loop around Deno.test" },
  );
}
