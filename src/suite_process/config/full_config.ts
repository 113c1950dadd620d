/** A config with its flags and Playwright's defaults filled in: what tests, global setup and reporters see. */
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import process from "node:process";
import { packageFolder } from "../../base/package_folder.ts";
import type { Opening, SuiteServer } from "../../protocol/suite.ts";

type Fields = Record<string, unknown>;
export type Matching = string | RegExp | (string | RegExp)[];
type Server = Fields & { port?: number; url?: string; cwd?: string; wait?: { stdout?: RegExp; stderr?: RegExp } };

export interface ExpectConfig {
  timeout?: number;
  toHaveScreenshot?: Fields & { pathTemplate?: string; stylePath?: string | string[] };
  toMatchAriaSnapshot?: { pathTemplate?: string };
  toMatchSnapshot?: Fields;
  toPass?: Fields;
}

interface Inherited {
  name: string;
  metadata: Fields;
  testDir: string;
  testMatch: Matching;
  testIgnore: Matching;
  respectGitIgnore: boolean;
  grep: RegExp | RegExp[];
  grepInvert: RegExp | RegExp[] | null;
  fullyParallel: boolean;
  timeout: number;
  retries: number;
  repeatEach: number;
  outputDir: string;
  snapshotDir: string;
  snapshotPathTemplate: string | undefined;
  ignoreSnapshots: boolean;
  expect: ExpectConfig;
  use: Fields;
}

interface UserProject extends Partial<Inherited> {
  dependencies?: string[];
  teardown?: string;
  default?: boolean;
  workers?: number | string;
  webServer?: Server | Server[];
}

export interface UserConfig extends UserProject {
  projects?: UserProject[];
  globalSetup?: string | string[];
  globalTeardown?: string | string[];
  globalTimeout?: number;
  maxFailures?: number;
  forbidOnly?: boolean;
  failOnFlakyTests?: boolean;
  tag?: string | string[];
  reporter?: string | [string, Fields?][];
  quiet?: boolean;
  reportSlowTests?: { max: number; threshold: number } | null;
  shard?: { current: number; total: number } | null;
  tsconfig?: string;
  build?: { external?: string[] };
  preserveOutput?: string;
  updateSnapshots?: string;
  updateSourceMethod?: string;
}

export type FullProject = ReturnType<typeof fullProject>;
export type FullConfig = ReturnType<typeof fullConfig>;

function countOf(workers: number | string): number {
  const count = `${workers}`.endsWith("%") ? availableParallelism() * parseFloat(`${workers}`) / 100 : Number(workers);
  if (count >= 0) return Math.max(1, Math.floor(count));
  throw new TypeError(`"workers" must be a number or a share such as "50%", and is ${JSON.stringify(workers)}`);
}

/** An option that is undefined leaves the earlier one as it is. */
function layered(...layers: (Fields | undefined)[]): Fields {
  return Object.fromEntries(
    layers.flatMap((layer) => Object.entries(layer ?? {})).filter(([, it]) => it !== undefined),
  );
}

export function serversOf(given: UserProject["webServer"], configDir: string): SuiteServer[] {
  return [given || []].flat().filter(Boolean).map(({ wait, cwd = ".", ...rest }) => ({
    ...rest,
    cwd: resolve(configDir, cwd),
    wait: wait && { stdout: wait.stdout?.toString(), stderr: wait.stderr?.toString() },
  }));
}

function fullProject(own: UserProject, config: UserConfig, { configDir, overrides }: Opening) {
  const first = <Key extends keyof Inherited>(key: Key, usual: Inherited[Key]): Inherited[Key] =>
    (overrides as Partial<Inherited>)[key] ?? own[key] as Inherited[Key] ?? config[key] as Inherited[Key] ?? usual;
  const testDir = resolve(configDir, first("testDir", "."));
  // A list of servers does not say which of them is the site.
  const port = [own.webServer, config.webServer].map((server) => Array.isArray(server) ? undefined : server?.port).find(
    Boolean,
  );
  const baseURL = port ? `http://localhost:${port}` : process.env.PLAYWRIGHT_TEST_BASE_URL;
  return {
    id: first("name", ""),
    name: first("name", ""),
    metadata: first("metadata", {}),
    testDir,
    testMatch: first("testMatch", "**/*.@(spec|test).?(c|m)[jt]s?(x)"),
    testIgnore: first("testIgnore", []),
    respectGitIgnore: first("respectGitIgnore", !own.testDir && !config.testDir),
    grep: first("grep", /.*/),
    grepInvert: first("grepInvert", null),
    fullyParallel: first("fullyParallel", false),
    timeout: first("timeout", 30_000),
    retries: first("retries", 0),
    repeatEach: first("repeatEach", 1),
    outputDir: resolve(configDir, first("outputDir", join(packageFolder(configDir) ?? process.cwd(), "test-results"))),
    snapshotDir: resolve(configDir, first("snapshotDir", testDir)),
    snapshotPathTemplate: first("snapshotPathTemplate", undefined),
    ignoreSnapshots: first("ignoreSnapshots", false),
    expect: first("expect", {}),
    use: layered({ baseURL }, config.use, own.use, overrides.use),
    dependencies: own.dependencies ?? [],
    teardown: own.teardown,
    default: own.default ?? true,
    workers: own.workers === undefined ? undefined : countOf(own.workers),
    webServer: [own.webServer || []].flat(),
  };
}

export function fullConfig(given: UserConfig, opening: Opening) {
  const { configDir, configFile, overrides: { use: _, ...overrides }, argv, version } = opening;
  const config: UserConfig = { ...given, ...layered(overrides) };
  const { reporter = process.env.CI ? "dot" : "list", webServer = null } = config;
  const firstFile = (paths: string | string[] | undefined) =>
    [paths ?? []].flat().map((path) => resolve(configDir, path))[0] ?? null;
  return {
    ...{ configFile, argv, version },
    rootDir: resolve(configDir, config.testDir ?? "."),
    projects: (config.projects ?? [{}]).map((project) => fullProject(project, given, opening)),
    reporter: typeof reporter === "string" ? [[reporter] as [string, Fields?]] : reporter,
    webServer: Array.isArray(webServer) ? null : webServer,
    workers: countOf(config.workers ?? "50%"),
    globalSetup: firstFile(config.globalSetup),
    globalTeardown: firstFile(config.globalTeardown),
    globalTimeout: config.globalTimeout ?? 0,
    maxFailures: config.maxFailures ?? 0,
    forbidOnly: !!config.forbidOnly,
    failOnFlakyTests: !!config.failOnFlakyTests,
    fullyParallel: !!config.fullyParallel,
    grep: config.grep ?? /.*/,
    grepInvert: config.grepInvert ?? null,
    metadata: config.metadata ?? {} as Fields,
    preserveOutput: config.preserveOutput ?? "always",
    quiet: !!config.quiet,
    reportSlowTests: config.reportSlowTests === undefined ? { max: 5, threshold: 300_000 } : config.reportSlowTests,
    shard: config.shard ?? null,
    tags: [config.tag ?? []].flat(),
    updateSnapshots: config.updateSnapshots ?? "default",
    updateSourceMethod: config.updateSourceMethod ?? "patch",
  };
}
