/** Loads the files that a command line asks for, and lists their tests with those that they depend on. */
import { relative } from "node:path";
import type { ListedTest, Listing, Selection } from "../../protocol/suite.ts";
import { testsByTitle } from "../../sandbox/child/playwright/player.ts";
import type { FullConfig } from "../config/full_config.ts";
import { refusalAt } from "../config/shape.ts";
import { isUsers } from "../loading/compile.ts";
import { toTestError } from "../loading/stacks.ts";
import type { TeamSuite } from "../team_suite.ts";
import { describeFile } from "./describe.ts";
import { type FileFilter, testFilesOf, toFileFilter, toRegExp } from "./files.ts";

/** The projects that `wanted` need before or after them. Such a project runs whole. */
function neededBy(wanted: number[], { projects }: FullConfig): Set<number> {
  const needsOf = (index: number) =>
    [...projects[index]!.dependencies, projects[index]!.teardown ?? []].flat()
      .map((name) => projects.findIndex((project) => project.name === name));
  const needed = new Set(wanted.flatMap(needsOf));
  for (const index of needed) needsOf(index).forEach((need) => needed.add(need));
  return needed;
}

function isAt({ path, line, column }: FileFilter, { file, location, suites }: ListedTest): boolean {
  const places = [location, ...suites.map((suite) => suite.location)];
  return file.search(path) >= 0 &&
    places.some((place) => (line ?? place.line) === place.line && (column ?? place.column) === place.column);
}

function passesGrep(test: ListedTest, config: FullConfig, grep?: RegExp | RegExp[], invert?: RegExp | RegExp[] | null) {
  const { projectIndex, file, declared: { titles }, tags } = test;
  const named = [config.projects[projectIndex]!.name, relative(config.rootDir, file), ...titles].join(" ");
  const text = [named, ...tags.filter((tag) => !named.includes(tag))].join(" ");
  const matches = (patterns: RegExp | RegExp[]) => [patterns].flat().some((pattern) => text.search(pattern) >= 0);
  return (!grep || matches(grep)) && !(invert && matches(invert));
}

class Lister {
  readonly listing: Listing = { tests: [], imports: {}, errors: [], refusals: [], warnings: [] };
  readonly #broken = new Set<string>();
  readonly #options = new Set<string>();

  constructor(readonly suite: TeamSuite) {}

  async testsOf(projectIndex: number, files: string[]): Promise<ListedTest[]> {
    const { suite, listing } = this;
    const { config, loader, opening: { configFile } } = suite;
    const tests: ListedTest[] = [];
    for (const file of files.filter((file) => !this.#broken.has(file))) {
      try {
        const root = await suite.loadTests(file);
        testsByTitle(root);
        listing.imports[file] ??= loader.filesFrom([file, ...configFile ? [configFile] : []]).filter((path) =>
          isUsers(path)
        );
        for (const { pool, ...test } of describeFile(suite, { file, root, projectIndex }, listing)) {
          for (const name of pool.keys()) this.#options.add(name);
          tests.push(test);
        }
      } catch (error) {
        this.#broken.add(file);
        const described = toTestError(error);
        // A missing import or a broken package has no frame of the user's.
        listing.errors.push({
          ...described,
          ...!described.stack?.includes(file) && { stack: `${described.stack}\n    at ${file}:1:1` },
        });
      }
    }
    const { grep, grepInvert } = config.projects[projectIndex]!;
    return tests.filter((test) => passesGrep(test, config, grep, grepInvert));
  }

  async list(
    { projects, filters: texts, grep, grepInvert, changed, withoutDependencies }: Selection,
  ): Promise<Listing> {
    const { listing, suite: { config } } = this;
    const filters = texts.map(toFileFilter);
    const [wanted, unwanted] = [grep, grepInvert].map((text) => text === undefined ? undefined : toRegExp(text));
    const needs = (some: number[]) => withoutDependencies ? new Set<number>() : neededBy(some, config);
    const filesOf = (index: number) =>
      testFilesOf(config.projects[index]!).filter((file) =>
        !filters.length || filters.some(({ path }) => file.search(path) >= 0)
      );
    const candidates = new Map(
      projects.map((index) => [index, filesOf(index)] as const).filter(([, files]) => files.length),
    );
    for (const index of needs([...candidates.keys()])) candidates.delete(index);

    let tests: ListedTest[] = [];
    for (const [index, files] of candidates) tests.push(...await this.testsOf(index, files));
    tests = tests.filter((test) =>
      (!filters.length || filters.some((filter) => isAt(filter, test))) && passesGrep(test, config, wanted, unwanted) &&
      (!changed || listing.imports[test.file]!.some((path) => changed.includes(path)))
    );
    if (tests.some(({ declared }) => declared.isOnly)) tests = tests.filter(({ declared }) => declared.isOnly);
    for (const index of [...needs([...new Set(tests.map(({ projectIndex }) => projectIndex))])].sort((a, b) => a - b)) {
      listing.tests.push(...await this.testsOf(index, testFilesOf(config.projects[index]!)));
    }
    listing.tests.push(...tests.map((test) => ({ ...test, isWanted: true })));
    const given = new Set(listing.tests.flatMap(({ projectIndex }) => Object.keys(config.projects[projectIndex]!.use)));
    // A file that was left out may be the one that declares it.
    const { configFile } = this.suite.opening;
    for (const name of filters.length || !configFile ? [] : given.difference(this.#options)) {
      listing.warnings.push(refusalAt(configFile!, name, `no test has the option "${name}"`));
    }
    return listing;
  }
}

export function listTests(suite: TeamSuite, selection: Selection): Promise<Listing> {
  return new Lister(suite).list(selection);
}
