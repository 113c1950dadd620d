/** The `test` function. */
import type { Annotation } from "../../../protocol/messages.ts";
import { captureSite, stackOf } from "../stack.ts";
import { closedObject } from "../unknown_member.ts";
import { type Body, extendPool, type Fixtures, type Pool } from "./fixtures.ts";
import { runStep } from "./steps.ts";
import { type HookKind, type Mode, type ModifierKind, newSuite, type Suite, suitesOf } from "./suite.ts";
import type { RunningTest, StepOptions } from "./test_info.ts";

/** What `test` works on: a suite while the file loads, and a test while one runs. */
export interface Registry {
  suite: Suite | undefined;
  running: RunningTest | undefined;
  expect: unknown;
}

interface Details {
  tag?: string | string[];
  annotation?: Annotation | Annotation[];
  lock?: string | string[];
}

/** One call of `test.extend`. */
interface Layer {
  fixtures: Fixtures;
  location: { file: string; line: number; column: number };
}

const made = new WeakMap<object, { pool: Pool; layers: Layer[] }>();
/** playwright-bdd looks for a symbol of this name, to tell which `test` extends which. */
const TEST_TYPE = Symbol("testType");

function layerOf(fixtures: Fixtures, site: Error): Layer {
  const [line = 0, column = 0, file = ""] = stackOf(site)[0] ?? [];
  return { fixtures, location: { file, line, column } };
}

export function misuse(what: string, reason: string, next?: string): TypeError {
  return new TypeError(`Cannot call ${what}: ${reason}${next ? `\nNext: ${next}` : ""}`);
}

export function checkKeys(what: string, given: object, known: string[]): void {
  const foreign = Object.keys(given).find((key) => !known.includes(key));
  if (foreign) throw misuse(what, `it has no option "${foreign}"`, `It takes ${known.join(", ")}`);
}

export function checkTime(what: string, ms: unknown): number {
  if (typeof ms === "number" && ms >= 0) return ms;
  throw misuse(what, `${Deno.inspect(ms)} is not a number of milliseconds`);
}

function parseDeclaration(what: string, args: unknown[]) {
  const body = args.at(-1);
  const [title = "", details = {}] = args.slice(0, -1) as [string?, Details?];
  if (typeof body !== "function" || typeof title !== "string" || typeof details !== "object") {
    throw misuse(what, "it takes a title and a function", `Write ${what}("title", …)`);
  }
  checkKeys(what, details, ["tag", "annotation", "lock"]);
  const tags = [details.tag ?? []].flat();
  const bare = tags.find((tag) => typeof tag !== "string" || !tag.startsWith("@"));
  if (bare !== undefined) throw misuse(what, `the tag ${Deno.inspect(bare)} does not start with @`);
  return {
    title,
    tags,
    locks: [details.lock ?? []].flat(),
    annotations: [details.annotation ?? []].flat(),
    body: body as Body,
    site: captureSite(),
  };
}

function makeDescribe(openSuite: (what: string) => Suite, registry: Registry): unknown {
  const setMode = (suite: Suite, mode: Mode | undefined) => {
    if (mode === "parallel" && suitesOf(suite).some((outer) => outer.mode === "serial" || outer.mode === "default")) {
      throw misuse("test.describe", "a parallel group cannot be inside one that runs in order");
    }
    suite.mode = mode ?? suite.mode;
  };
  const describing = ({ mode, isOnly = false, kind }: { mode?: Mode; isOnly?: boolean; kind?: ModifierKind }) =>
  (
    ...args: unknown[]
  ) => {
    const parent = openSuite("test.describe");
    const { body, ...declared } = parseDeclaration("test.describe", args);
    const suite = newSuite({ ...declared, parent, isOnly });
    if (kind) suite.annotations.push({ type: kind });
    setMode(suite, mode);
    parent.entries.push(suite);
    registry.suite = suite;
    try {
      (body as () => unknown)();
    } finally {
      registry.suite = parent;
    }
  };
  const withOnly = (mode?: Mode) => Object.assign(describing({ mode }), { only: describing({ mode, isOnly: true }) });
  return Object.assign(withOnly(), {
    serial: withOnly("serial"),
    parallel: withOnly("parallel"),
    skip: describing({ kind: "skip" }),
    fixme: describing({ kind: "fixme" }),
    configure(options: { mode?: Mode; retries?: number; timeout?: number }) {
      const what = "test.describe.configure";
      const suite = openSuite(what);
      checkKeys(what, options, ["mode", "retries", "timeout"]);
      const { mode, retries = suite.retries, timeout } = options;
      if (![undefined, "default", "parallel", "serial"].includes(mode)) {
        throw misuse(what, `there is no mode "${mode}"`);
      }
      if (retries !== undefined && !(Number.isInteger(retries) && retries >= 0)) {
        throw misuse(what, "retries is not a count");
      }
      setMode(suite, mode);
      Object.assign(suite, { retries, timeout: timeout === undefined ? suite.timeout : checkTime(what, timeout) });
    },
  });
}

export function makeTest(registry: Registry, pool: Pool, layers: Layer[] = []): object {
  const openSuite = (what: string): Suite => {
    if (registry.suite) return registry.suite;
    throw misuse(
      what,
      "the file has finished loading",
      "Call it at the top level or in test.describe, whose function must not be async",
    );
  };
  const runningTest = (what: string): RunningTest => {
    if (registry.running) return registry.running;
    throw misuse(what, "no test is running");
  };
  const declaring = ({ isOnly = false, kind }: { isOnly?: boolean; kind?: ModifierKind }) => (...args: unknown[]) => {
    const parent = openSuite("test");
    if (args.length < 2) {
      throw misuse("test", "it takes a title and a function", 'Write test("title", async ({ page }) => …)');
    }
    const declared = parseDeclaration("test", args);
    parent.entries.push({
      ...declared,
      annotations: [...declared.annotations, ...kind ? [{ type: kind }] : []],
      parent,
      pool,
      isOnly,
    });
  };
  const modifying = (kind: ModifierKind) => (...args: unknown[]) => {
    if (typeof args[0] === "string" && typeof args.at(-1) === "function") return declaring({ kind })(...args);
    if (registry.running) return registry.running.modify(kind, args);
    const suite = openSuite(`test.${kind}`);
    const [condition, description] = args as [unknown, string?];
    if (typeof condition === "function") {
      suite.modifiers.push({ kind, condition: condition as Body, description, site: captureSite() });
    } else if (!args.length || condition) suite.annotations.push({ type: kind, description });
  };
  const hooking = (kind: HookKind) => (...args: unknown[]) => {
    const { body, site } = parseDeclaration(`test.${kind}`, args);
    openSuite(`test.${kind}`).hooks.push({ kind, body, site });
  };
  const step = (title: string, body: unknown, options: StepOptions = {}) => {
    checkKeys("test.step", options, ["box", "timeout", "location"]);
    if (typeof body !== "function") throw misuse("test.step", "it takes a title and a function");
    return runStep(runningTest("test.step"), `${title}`, body as (info: unknown) => unknown, options);
  };

  const test = Object.assign(declaring({}), {
    only: declaring({ isOnly: true }),
    skip: modifying("skip"),
    fixme: modifying("fixme"),
    fail: Object.assign(modifying("fail"), { only: declaring({ isOnly: true, kind: "fail" }) }),
    slow: modifying("slow"),
    describe: makeDescribe(openSuite, registry),
    beforeAll: hooking("beforeAll"),
    afterAll: hooking("afterAll"),
    beforeEach: hooking("beforeEach"),
    afterEach: hooking("afterEach"),
    step: Object.assign(step, {
      skip: (title: string, _: unknown, options?: StepOptions) =>
        step(title, (info: { skip(): void }) => info.skip(), options),
    }),
    abort(message?: string) {
      const error = new Error(`Test aborted${message ? `: ${message}` : ""}`);
      runningTest("test.abort").errors.push(error);
      throw error;
    },
    setTimeout(ms: unknown) {
      const timeout = checkTime("test.setTimeout", ms);
      if (registry.running) registry.running.setTimeout(timeout);
      else openSuite("test.setTimeout").timeout = timeout;
    },
    use: (fixtures: Fixtures) => void openSuite("test.use").uses.push({ fixtures, site: captureSite() }),
    extend(fixtures: Fixtures) {
      const site = captureSite();
      return makeTest(registry, extendPool(pool, fixtures, site), [...layers, layerOf(fixtures, site)]);
    },
    info: () => runningTest("test.info").info,
    expect: registry.expect,
    call: Function.prototype.call,
    apply: Function.prototype.apply,
    bind: Function.prototype.bind,
  });
  made.set(test, { pool, layers });
  Object.defineProperty(test, TEST_TYPE, { value: { fixtures: layers } });
  return closedObject("test", test);
}

export function mergeTests(registry: Registry, base: Pool, tests: object[]): object {
  const merged = new Map(base);
  for (const test of tests) {
    const { pool } = made.get(test) ?? {};
    if (!pool) throw misuse("mergeTests", "it takes test functions");
    for (const [name, fixture] of pool) if (fixture !== base.get(name)) merged.set(name, fixture);
  }
  return makeTest(registry, merged, [...new Set(tests.flatMap((test) => made.get(test)!.layers))]);
}
