/** Collects the tests that files declare, and runs them one at a time, each with the tab that it is given. */
import type { HostMessage, Source } from "../../../protocol/messages.ts";
import { GLOBAL } from "../../../protocol/objects.ts";
import { send } from "../channel.ts";
import { mergeExpects } from "../expect/mod.ts";
import { Host } from "../host.ts";
import { ScriptObjects } from "../objects.ts";
import { commonScope } from "../scope.ts";
import { SCRIPT, tabScope } from "../script/dialect.ts";
import { captureSite, failAt } from "../stack.ts";
import { browserNameOf, builtInFixtures, lastingRequest, makeBrowser, type Stage } from "./built_in_fixtures.ts";
import { PLAYWRIGHT } from "./dialect.ts";
import { extendPool, type Fixtures, type Pool } from "./fixtures.ts";
import { makeLibrary } from "./library.ts";
import { contextObject, contextsOf, pageObject } from "./pages.ts";
import { newSuite, type Suite, type Test, testsOf, titlesOf } from "./suite.ts";
import { makeTest, mergeTests, type Registry } from "./test_api.ts";
import type { RunningTest, TestOrder } from "./test_info.ts";
import { TestRunner } from "./test_runner.ts";

export interface PlayerOptions extends Omit<Source, "code"> {
  devices?: object;
  /** Beside the built-in ones. */
  fixtures?: Fixtures;
  /** The options with which the browser has been started. `launch()` takes no others. */
  launchOptions?(): Record<string, unknown>;
}

export function newFileSuite(): Suite {
  return newSuite({ title: "", parent: undefined, site: captureSite(), tags: [], annotations: [], isOnly: false });
}

/** @throws If two have the same. */
export function testsByTitle(root: Suite): Map<string, Test> {
  const tests = new Map<string, Test>();
  for (const test of testsOf(root)) {
    const title = titlesOf(test).join(" > ");
    if (tests.has(title)) {
      throw failAt(test.site, "Error", `Two tests have the title ${JSON.stringify(title)}\nNext: Give each its own`);
    }
    tests.set(title, test);
  }
  return tests;
}

/** The test that `order` names, and the one that follows it in this process. */
export function testsOrdered(tests: Map<string, Test>, { title, nextTitle }: TestOrder): [Test, Test | undefined] {
  if (tests.has(title)) return [tests.get(title)!, nextTitle === undefined ? undefined : tests.get(nextTitle)];
  throw new Error("The file did not declare this test when it was loaded again\nNext: Keep titles the same each time");
}

export class Player {
  readonly host: Host;
  readonly registry: Registry;
  readonly runner: TestRunner = new TestRunner();
  /** The names that every script has. */
  readonly scope: Record<string, unknown>;
  readonly pool: Pool;
  readonly #library: Record<string, unknown>;
  #objects: ScriptObjects | undefined;
  #tabScope: Record<string, unknown> = {};

  readonly stage: Stage = {
    objects: () => this.#objects!,
    order: () => {
      if (this.registry.running) return this.registry.running.order;
      throw new Error("Cannot reach the browser outside a test\nNext: Do this in a test, a hook or a fixture");
    },
    fixtures: (names) => this.runner.fixtures(names) as Promise<Fixtures>,
    library: () => this.#library,
    object: (name) => {
      if (name === "browser" || !this.runner.isInSharedHook) return this.#tabScope[name];
      throw new Error(
        "Cannot use page, tab or context in beforeAll or afterAll: each test has a tab of its own\n" +
          "Next: Use beforeEach or afterEach, or open a page with browser.newPage()",
      );
    },
  };

  readonly browser: object = makeBrowser(this.stage);

  constructor(readonly options: PlayerOptions) {
    this.host = new Host(options.vocabulary, (remote) => this.#objects!.adopt(remote));
    this.scope = commonScope(this.host, options);
    this.#library = makeLibrary(this.host, {
      devices: options.devices,
      read: (path) => this.host.call(GLOBAL, "read", [path]),
      newRequest: (given) => lastingRequest(this.stage, given),
      launch: (name, given) => this.#launch(name, given),
    });
    this.registry = { suite: undefined, running: undefined, expect: this.scope.expect };
    const fixtures = { ...builtInFixtures(this.stage, this.browser), ...options.fixtures };
    this.pool = extendPool(new Map(), fixtures, captureSite());
  }

  #launch(name: string, given: Record<string, unknown> = {}): object {
    const refuse = (reason: string, next: string) =>
      failAt(captureSite(), "UnsupportedError", `Cannot launch ${name}: ${reason}\nNext: ${next}`);
    const running = browserNameOf(this.stage);
    if (name !== running) throw refuse(`this run has ${running}`, "Use that, or the browser fixture");
    const started = this.options.launchOptions?.() ?? {};
    const other = Object.keys(given).find((key) =>
      given[key] !== undefined && JSON.stringify(given[key]) !== JSON.stringify(started[key])
    );
    if (other) throw refuse(`the run's browser has another "${other}"`, "Set it for the whole run, or leave it out");
    return makeBrowser(this.stage, true);
  }

  newTest(): object {
    return makeTest(this.registry, this.pool);
  }

  /** What the package exports beside `test`. */
  get exports(): Record<string, unknown> {
    return {
      ...this.scope,
      ...this.#library,
      mergeExpects: (...expects: object[]) => mergeExpects(this.host, expects),
      mergeTests: (...tests: object[]) => mergeTests(this.registry, this.pool, tests),
    };
  }

  /** @param begin Makes the run of the test, once its tab is known. */
  async play(order: TestOrder, begin: () => RunningTest, next: Test | undefined): Promise<void> {
    const objects = this.#objects = this.#objects?.isOver === false
      ? this.#objects
      : new ScriptObjects(this.host, { script: SCRIPT, playwright: PLAYWRIGHT });
    const { tab, context } = order.states[0]!;
    this.#tabScope = {
      ...tabScope(objects, order),
      page: pageObject(objects, tab),
      context: contextObject(objects, context),
    };
    contextsOf(objects).browser = this.browser;
    // As in Playwright, each test starts from its own option.
    if (this.host.selectors) delete this.host.selectors.testIdAttribute;
    let keepsOpen = false;
    await this.runner.run(this.registry.running = begin(), next, () => {
      const { given, closed, requests } = contextsOf(objects);
      closed.add(context);
      keepsOpen = given.difference(closed).size + requests.size > 0;
      if (keepsOpen) send({ type: "keepsOpen" });
    });
    objects.isOver = !keepsOpen;
    this.registry.running = undefined;
  }

  onMessage(message: HostMessage): void {
    if (message.type === "timedOut" && this.registry.running) {
      this.registry.running.isTimedOut = true;
      return this.runner.interrupt(new Error("The test timed out"));
    }
    this.host.onMessage(message);
    this.#objects?.onMessage(message);
  }
}
