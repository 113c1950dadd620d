/** A team's suite as one process has it: its config, and the test files that have been loaded. */
import { resolve } from "node:path";
import process from "node:process";
import type { ConfigFacts, Opening, ProjectFacts } from "../protocol/suite.ts";
import { newFileSuite, Player } from "../sandbox/child/playwright/player.ts";
import type { Suite } from "../sandbox/child/playwright/suite.ts";
import { defineConfig } from "./config/define.ts";
import { lazyDevices } from "./config/devices.ts";
import { type FullConfig, fullConfig, type FullProject, serversOf, type UserConfig } from "./config/full_config.ts";
import { refusalsIn } from "./config/shape.ts";
import { unwatched } from "./evidence.ts";
import { Loader } from "./loading/loader.ts";
import { mapStacks } from "./loading/stacks.ts";
import { browserChoiceIn, poolFor, suiteFixtures } from "./options.ts";

const EXPECT_TIMEOUT_MS = 5000;
/** What `import … from "@playwright/test"` has of what any module can import. */
const EXPORTS = "expect chromium firefox webkit errors request selectors mergeExpects mergeTests secret display".split(
  " ",
);

export class TeamSuite {
  readonly player: Player;
  readonly loader: Loader;
  given: UserConfig = {};
  config!: FullConfig;
  /** Those of the browser that the running test has. */
  launchOptions: Record<string, unknown> = {};
  readonly #files = new Map<string, Suite>();

  constructor(readonly opening: Opening) {
    const { cacheDir, engine, overrides } = opening;
    const player = this.player = new Player({
      ...opening,
      devices: undefined,
      fixtures: suiteFixtures(engine),
      launchOptions: () => this.launchOptions,
    });
    const [test, { exports }, devices] = [player.newTest(), player, lazyDevices(opening)];
    player.stage.library().devices = devices;
    const own = { test, default: test, _baseTest: test, devices, defineConfig };
    const ours = Object.assign(player.newTest(), Object.fromEntries(EXPORTS.map((name) => [name, exports[name]])), own);
    mapStacks(this.loader = new Loader({ cacheDir, tsconfig: overrides.tsconfig }, ours));
  }

  async loadConfig(): Promise<ConfigFacts> {
    const { configFile, configDir, overrides } = this.opening;
    const given = configFile ? await (await this.loader.load(configFile)).default : {};
    if (typeof given !== "object" || !given) {
      throw new TypeError("it must export an object, as in export default defineConfig({})");
    }
    const refusals = configFile ? unwatched(() => refusalsIn({ ...given }, configFile, overrides.ignoredKeys)) : [];
    const { tsconfig, build } = this.given = (refusals.length ? {} : given) as UserConfig;
    this.loader.options.tsconfig ??= tsconfig && resolve(configDir, tsconfig);
    this.loader.options.external = build?.external;
    const config = this.config = unwatched(() => fullConfig(this.given, this.opening));
    const { workers, maxFailures, globalTimeout, forbidOnly, failOnFlakyTests, shard, reporter } = config;
    return {
      ...{ workers, maxFailures, globalTimeout, forbidOnly, failOnFlakyTests, shard, refusals },
      preserveOutput: config.preserveOutput,
      updateSnapshots: config.updateSnapshots,
      // The options of a team's own reporter may hold anything.
      reporter: reporter.map(([name, options]) => [name, /^(html|blob)$/.test(name) ? options : undefined]),
      projects: config.projects.map((project) => this.#factsOf(project)),
      rootDir: config.rootDir,
      hasGlobalSetup: !!config.globalSetup,
      hasGlobalTeardown: !!config.globalTeardown,
      globalFiles: [this.given.globalSetup ?? [], this.given.globalTeardown ?? []].flat().map((name) =>
        this.loader.locate(name, configDir)
      ),
      webServer: serversOf(this.given.webServer, configDir),
      env: unwatched(() => ({ ...process.env }) as Record<string, string>),
    };
  }

  #factsOf(project: FullProject): ProjectFacts {
    const { name, dependencies, teardown, timeout, retries, repeatEach, workers, outputDir, use, expect } = project;
    return {
      ...{ name, dependencies, teardown, timeout, retries, repeatEach, workers, outputDir },
      testDir: project.testDir,
      expectTimeout: expect.timeout ?? EXPECT_TIMEOUT_MS,
      baseURL: typeof use.baseURL === "string" ? use.baseURL : undefined,
      browser: browserChoiceIn(poolFor(this.player.pool, project, this.opening.engine)),
      webServer: serversOf(project.webServer, this.opening.configDir),
      runsByDefault: project.default,
    };
  }

  /** The default export of a file or a package that the config names. */
  loadNamed(specifier: string): Promise<{ default?: unknown }> {
    return this.loader.load(this.loader.locate(specifier, this.opening.configDir));
  }

  async loadTests(file: string): Promise<Suite> {
    const { registry } = this.player;
    if (this.#files.has(file)) return this.#files.get(file)!;
    const root = registry.suite = newFileSuite();
    await this.loader.load(file).finally(() => registry.suite = undefined);
    this.#files.set(file, root);
    return root;
  }
}
