/** Runs a suite's tests, and the tasks around them, as the host orders. */
import process from "node:process";
import { send } from "../../sandbox/child/channel.ts";
import { takeSupplies } from "../../sandbox/child/expect/library.ts";
import { configurePool } from "../../sandbox/child/playwright/fixtures.ts";
import { asking } from "../../sandbox/child/playwright/parameter_names.ts";
import { newFileSuite, testsByTitle, testsOrdered } from "../../sandbox/child/playwright/player.ts";
import type { Test } from "../../sandbox/child/playwright/suite.ts";
import type { TestOrder } from "../../sandbox/child/playwright/test_info.ts";
import type { TestOutcome } from "../../protocol/suite.ts";
import type { SuiteTask } from "../../protocol/suite_turn.ts";
import { evidenceSoFar, unwatched } from "../evidence.ts";
import { browserChoiceIn, poolFor } from "../options.ts";
import type { TeamSuite } from "../team_suite.ts";
import { prepareAssertion } from "./assertions.ts";
import { TeamTestRun } from "./team_test_run.ts";

/** Playwright's limit for an action outside a test. */
const TASK_ACTION_MS = 30_000;
const EXPECT_TIMEOUT_MS = 5000;

export class SuiteWorker {
  /** What global setups have returned, the latest first. */
  readonly #undoings: (() => unknown)[] = [];

  constructor(readonly suite: TeamSuite) {}

  async #callDefault(specifier: string): Promise<unknown> {
    const { default: run } = await this.suite.loadNamed(specifier);
    if (typeof run === "function") return await run(this.suite.config);
    throw new TypeError(`Cannot run ${specifier}: it must export a function as its default`);
  }

  readonly #tasks: Record<SuiteTask, () => Promise<void>> = {
    globalSetup: async () => {
      for (const specifier of [this.suite.given.globalSetup ?? []].flat()) {
        const undo = await this.#callDefault(specifier);
        if (typeof undo === "function") this.#undoings.unshift(undo as () => unknown);
      }
    },
    globalTeardown: async () => {
      const named = [this.suite.given.globalTeardown ?? []].flat().reverse().map((each) => () =>
        this.#callDefault(each)
      );
      const errors: unknown[] = [];
      for (const undo of [...this.#undoings, ...named]) await Promise.try(undo).catch((error) => errors.push(error));
      if (errors.length) throw errors[0];
    },
    endWorker: () => Promise.resolve(),
  };

  #testFor(task: SuiteTask): Test {
    const parent = newFileSuite();
    const pool = configurePool(this.suite.player.pool, { actionTimeout: TASK_ACTION_MS });
    return { ...parent, title: task, parent, pool, body: asking([], () => this.#tasks[task]()) };
  }

  #tell({ suite: turn }: TestOrder, outcome: Omit<TestOutcome, "hasLastingFixtures">): void {
    const { player, opening, loader } = this.suite;
    const whole: TestOutcome = {
      ...outcome,
      hasLastingFixtures: player.runner.hasLastingFixtures,
      env: turn!.task && unwatched(() => ({ ...process.env }) as Record<string, string>),
    };
    if (opening.keepsEvidence && !turn!.task) {
      send({ type: "evidence" }, { evidence: JSON.stringify(evidenceSoFar(loader.filesFrom())) });
    }
    send({ type: "outcome" as never }, { outcome: JSON.stringify(whole) });
  }

  async run(order: TestOrder): Promise<void> {
    const { suite } = this;
    const { player, config, opening: { engine, matchers } } = suite;
    const { task, file, project: index } = order.suite!;
    const project = config.projects[index]!;
    const [test, next] = task ? [this.#testFor(task)] : testsOrdered(testsByTitle(await suite.loadTests(file)), order);
    const { launchOptions, browserName: _, ...launched } = browserChoiceIn(poolFor(player.pool, project, engine));
    suite.launchOptions = { ...launchOptions, ...launched };
    takeSupplies({ source: matchers, timeout: project.expect.timeout ?? EXPECT_TIMEOUT_MS });
    await player.play(order, () => {
      const running = new TeamTestRun(suite, test, order, (outcome) => this.#tell(order, outcome));
      player.host.prepare = (member, args) => prepareAssertion(member, args, running.snapshots);
      return running;
    }, next);
  }
}
