import type { HostMessage } from "../../../protocol/messages.ts";
import { GLOBAL } from "../../../protocol/objects.ts";
import { send } from "../channel.ts";
import { expectState } from "../expect/state.ts";
import { findUnfinished } from "../expect/unfinished.ts";
import { sendFailure } from "../failure.ts";
import { evaluateBundle, type Program } from "../program.ts";
import { nextTurn } from "../turn.ts";
import { makeDenoTest } from "./deno_api.ts";
import { lacking } from "./library.ts";
import { newFileSuite, Player, testsByTitle, testsOrdered } from "./player.ts";
import { describeTests, type Test } from "./suite.ts";
import { RunningTest, type TestOrder } from "./test_info.ts";

const TAB_NAMES = ["tab", "page", "browser"] as const;

/** A file that may declare tests. It is loaded without a tab, and is then given one for each test. */
export class Module implements Program {
  readonly #player: Player;
  readonly #root = newFileSuite();
  #tests = new Map<string, Test>();

  constructor(readonly order: Extract<HostMessage, { type: "load" }>) {
    this.#player = new Player(order);
    this.#load().catch((error) => sendFailure(error));
  }

  /** A file that wants a tab while it loads is a script after all. */
  #offerTab<Target extends object>(target: Target): Target {
    for (const name of TAB_NAMES) {
      Object.defineProperty(target, name, {
        enumerable: true,
        configurable: true,
        get: () => {
          if (this.#player.registry.running) return this.#player.stage.object(name);
          if (!this.#root.entries.length) send({ type: "isScript" });
          throw new Error(
            `Cannot use ${name} outside a test\nNext: Take it as a fixture: test("…", async ({ ${name} }) => …)`,
          );
        },
      });
    }
    return target;
  }

  async #load(): Promise<void> {
    const player = this.#player;
    const { registry, scope, host } = player;
    const test = player.newTest();
    let usesTest = false;
    // As in Playwright, the default export is `test` too.
    const ours = this.#offerTab(Object.defineProperties(
      player.newTest(),
      Object.getOwnPropertyDescriptors({
        ...player.exports,
        defineConfig: lacking("defineConfig"),
        get test() {
          usesTest = true;
          return test;
        },
      }),
    ));
    this.#offerTab(Object.assign(globalThis, scope));
    Object.defineProperty(Deno, "test", { value: makeDenoTest(registry, test) });
    registry.suite = this.#root;
    await (await evaluateBundle(this.order.code, host, ours))(this.#offerTab({ ...scope }));
    await nextTurn();
    registry.suite = undefined;
    // A file without tests is a script, and is judged when it runs as one.
    const failure = this.#root.entries.length && (expectState().failure() ?? findUnfinished(expectState().unfinished));
    if (failure) throw failure;
    expectState().isOver = true;
    this.#tests = testsByTitle(this.#root);
    send({ type: "loaded", usesTest }, { tests: JSON.stringify(describeTests(this.#root, this.order.fullyParallel)) });
  }

  async #runTest(order: TestOrder): Promise<void> {
    const [test, next] = testsOrdered(this.#tests, order);
    const readBytes = (path: string) => this.#player.host.call(GLOBAL, "read.bytes", [path]);
    await this.#player.play(order, () => new RunningTest(test, order, readBytes), next);
  }

  onUncaught(thrown: unknown, remark = ""): void {
    if (this.#player.registry.suite) return sendFailure(thrown, remark);
    if (thrown instanceof Error) thrown.message += remark;
    this.#player.runner.interrupt(thrown);
  }

  onExit(error: Error): void {
    sendFailure(error);
  }

  onMessage(message: HostMessage): void {
    if (message.type === "test") this.#runTest(message).catch((error) => sendFailure(error));
    else this.#player.onMessage(message);
  }
}
