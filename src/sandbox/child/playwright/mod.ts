import type { HostMessage } from "../../../protocol/messages.ts";
import { GLOBAL } from "../../../protocol/objects.ts";
import { send } from "../channel.ts";
import { mergeExpects } from "../expect/mod.ts";
import { expectState } from "../expect/state.ts";
import { findUnfinished } from "../expect/unfinished.ts";
import { sendFailure } from "../failure.ts";
import { Host } from "../host.ts";
import { ScriptObjects } from "../objects.ts";
import { evaluateBundle, type Program } from "../program.ts";
import { commonScope } from "../scope.ts";
import { SCRIPT, tabScope } from "../script/dialect.ts";
import { captureSite, failAt } from "../stack.ts";
import { nextTurn } from "../turn.ts";
import { builtInFixtures, lastingRequest, makeBrowser, type Stage } from "./built_in_fixtures.ts";
import { PLAYWRIGHT } from "./dialect.ts";
import { extendPool, type Fixtures } from "./fixtures.ts";
import { lacking, makeLibrary } from "./library.ts";
import { contextObject, contextsOf, pageObject } from "./pages.ts";
import { describeTests, newSuite, type Test, testsOf, titlesOf } from "./suite.ts";
import { makeTest, mergeTests, type Registry } from "./test_api.ts";
import { RunningTest, type TestOrder } from "./test_info.ts";
import { TestRunner } from "./test_runner.ts";

const TAB_NAMES = ["tab", "page", "browser"] as const;

/** A file that may declare tests. It is loaded without a tab, and is then given one for each test. */
export class Module implements Program {
  readonly #host: Host;
  readonly #root = newSuite({
    title: "",
    parent: undefined,
    site: captureSite(),
    tags: [],
    annotations: [],
    isOnly: false,
  });
  readonly #runner = new TestRunner();
  readonly #tests = new Map<string, Test>();
  readonly #registry: Registry;
  readonly #scope: Record<string, unknown>;
  readonly #library: Record<string, unknown>;
  #objects: ScriptObjects | undefined;
  #tabScope: Record<string, unknown> = {};

  constructor(readonly order: Extract<HostMessage, { type: "load" }>) {
    this.#host = new Host(order.vocabulary, (remote) => this.#objects!.adopt(remote));
    this.#scope = commonScope(this.#host, order);
    this.#library = makeLibrary(this.#host, {
      devices: order.devices,
      read: (path) => this.#host.call(GLOBAL, "read", [path]),
      newRequest: (options) => lastingRequest(this.#stage, options),
    });
    this.#registry = { suite: this.#root, running: undefined, expect: this.#scope.expect };
    this.#load().catch((error) => sendFailure(error));
  }

  /** A file that wants a tab while it loads is a script after all. */
  #offerTab<Target extends object>(target: Target): Target {
    for (const name of TAB_NAMES) {
      Object.defineProperty(target, name, {
        enumerable: true,
        configurable: true,
        get: () => {
          if (this.#registry.running) return this.#stage.object(name);
          if (!this.#root.entries.length) send({ type: "isScript" });
          throw new Error(
            `Cannot use ${name} outside a test\nNext: Take it as a fixture: test("…", async ({ ${name} }) => …)`,
          );
        },
      });
    }
    return target;
  }

  readonly #stage: Stage = {
    objects: () => this.#objects!,
    order: () => {
      if (this.#registry.running) return this.#registry.running.order;
      throw new Error("Cannot reach the browser outside a test\nNext: Do this in a test, a hook or a fixture");
    },
    fixtures: (names) => this.#runner.fixtures(names) as Promise<Fixtures>,
    library: () => this.#library,
    object: (name) => {
      if (name === "browser" || !this.#runner.isInSharedHook) return this.#tabScope[name];
      throw new Error(
        "Cannot use page, tab or context in beforeAll or afterAll: each test has a tab of its own\n" +
          "Next: Use beforeEach or afterEach, or the request fixture",
      );
    },
  };

  readonly #browser = makeBrowser(this.#stage);

  async #load(): Promise<void> {
    const registry = this.#registry;
    const pool = extendPool(new Map(), builtInFixtures(this.#stage, this.#browser), captureSite());
    const test = makeTest(registry, pool);
    let usesTest = false;
    // As in Playwright, the default export is `test` too.
    const ours = this.#offerTab(Object.defineProperties(
      makeTest(registry, pool),
      Object.getOwnPropertyDescriptors({
        ...this.#scope,
        ...this.#library,
        defineConfig: lacking("defineConfig"),
        mergeExpects: (...expects: object[]) => mergeExpects(this.#host, expects),
        mergeTests: (...tests: object[]) => mergeTests(registry, pool, tests),
        get test() {
          usesTest = true;
          return test;
        },
      }),
    ));
    this.#offerTab(Object.assign(globalThis, this.#scope));
    await (await evaluateBundle(this.order.code, this.#host, ours))(this.#offerTab({ ...this.#scope }));
    await nextTurn();
    registry.suite = undefined;
    // A file without tests is a script, and is judged when it runs as one.
    const failure = this.#root.entries.length && (expectState().failure() ?? findUnfinished(expectState().unfinished));
    if (failure) throw failure;
    expectState().isOver = true;
    for (const declared of testsOf(this.#root)) {
      const title = titlesOf(declared).join(" > ");
      if (this.#tests.has(title)) {
        throw failAt(
          declared.site,
          "Error",
          `Two tests have the title ${JSON.stringify(title)}\nNext: Give each its own`,
        );
      }
      this.#tests.set(title, declared);
    }
    send({ type: "loaded", usesTest }, { tests: JSON.stringify(describeTests(this.#root, this.order.fullyParallel)) });
  }

  async #runTest(order: TestOrder): Promise<void> {
    const test = this.#tests.get(order.title);
    if (!test) {
      return sendFailure(
        new Error("The file did not declare this test when it was loaded again\nNext: Keep titles the same each time"),
      );
    }
    const objects = this.#objects = this.#objects?.isOver === false
      ? this.#objects
      : new ScriptObjects(this.#host, { script: SCRIPT, playwright: PLAYWRIGHT });
    const { tab, context } = order.states[0]!;
    this.#tabScope = {
      ...tabScope(objects, order),
      page: pageObject(objects, tab),
      context: contextObject(objects, context),
    };
    contextsOf(objects).browser = this.#browser;
    // As in Playwright, each test starts from its own option.
    if (this.#host.selectors) delete this.#host.selectors.testIdAttribute;
    const readBytes = (path: string) => this.#host.call(GLOBAL, "read.bytes", [path]);
    const running = this.#registry.running = new RunningTest(test, order, readBytes);
    let keepsOpen = false;
    await this.#runner.run(
      running,
      order.nextTitle === undefined ? undefined : this.#tests.get(order.nextTitle),
      () => {
        const { given, closed, requests } = contextsOf(objects);
        closed.add(context);
        keepsOpen = given.difference(closed).size + requests.size > 0;
        if (keepsOpen) send({ type: "keepsOpen" });
      },
    );
    objects.isOver = !keepsOpen;
    this.#registry.running = undefined;
  }

  onUncaught(thrown: unknown, remark = ""): void {
    if (this.#registry.suite) return sendFailure(thrown, remark);
    if (thrown instanceof Error) thrown.message += remark;
    this.#runner.interrupt(thrown);
  }

  onExit(error: Error): void {
    sendFailure(error);
  }

  onMessage(message: HostMessage): void {
    if (message.type === "test") return void this.#runTest(message).catch((error) => sendFailure(error));
    if (message.type === "timedOut" && this.#registry.running) {
      this.#registry.running.isTimedOut = true;
      return this.#runner.interrupt(new Error("The test timed out"));
    }
    this.#host.onMessage(message);
    this.#objects?.onMessage(message);
  }
}
