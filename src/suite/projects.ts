/** Which of a config's projects run, and in what order. */
import { UsageError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import type { ProjectFacts } from "../protocol/suite.ts";
import type { SuiteOptions } from "./options.ts";

function checkLinks(projects: ProjectFacts[]): void {
  const visit = (project: ProjectFacts, path: string[]) => {
    if (path.includes(project.name)) {
      throw new UsageError(
        `Cannot order the projects: they depend on each other (${[...path, project.name].join(" → ")})`,
      );
    }
    for (const name of [...project.dependencies, ...project.teardown ? [project.teardown] : []]) {
      const found = projects.filter((other) => other.name === name);
      if (found.length === 1) visit(found[0]!, [...path, project.name]);
      else {
        throw new UsageError(
          `The project ${quote(project.name)} needs ${quote(name)}, and ${
            found.length ? "several have" : "none has"
          } that name`,
        );
      }
    }
  };
  for (const project of projects) visit(project, []);
}

/** @returns Their places in the config. @throws {UsageError} */
export function chooseProjects(all: ProjectFacts[], { projects, projectsOrFilters }: SuiteOptions): number[] {
  checkLinks(all);
  const indexesWhere = (test: (project: ProjectFacts) => boolean) => [...all.keys()].filter((i) => test(all[i]!));
  if (!projects.length) return indexesWhere(({ runsByDefault }) => runsByDefault);
  const patterns = [...projects, ...projectsOrFilters.filter((text) => all.some(({ name }) => name === text))]
    .map((text) => ({ text, pattern: new RegExp(`^${text.split("*").map(RegExp.escape).join(".*")}$`, "i") }));
  const unknown = patterns.find(({ pattern }) => !all.some(({ name }) => pattern.test(name)));
  if (!unknown) return indexesWhere(({ name }) => patterns.some(({ pattern }) => pattern.test(name)));
  throw new UsageError(`There is no project ${quote(unknown.text)}`, {
    next: `The config has ${all.map(({ name }) => quote(name)).join(", ")}`,
  });
}

/** With all that they need before and after them. */
export function withNeeds(chosen: number[], all: ProjectFacts[]): number[] {
  const found = new Set(chosen);
  for (const index of found) {
    const { dependencies, teardown } = all[index]!;
    all.forEach(({ name }, i) => (dependencies.includes(name) || name === teardown) && found.add(i));
  }
  return [...found].sort((a, b) => a - b);
}

/** Each phase begins when the one before it has ended. A teardown waits for all that depends on its setup. */
export function phasesOf(running: number[], all: ProjectFacts[]): number[][] {
  const restsOn = (index: number, setup: ProjectFacts): boolean =>
    all[index] === setup ||
    all[index]!.dependencies.some((name) => restsOn(all.findIndex((it) => it.name === name), setup));
  const follows = (later: number, earlier: number) =>
    all[later]!.dependencies.includes(all[earlier]!.name) ||
    all.some((setup) => setup.teardown === all[later]!.name && restsOn(earlier, setup));
  const phases: number[][] = [];
  for (let left = running; left.length; left = left.filter((index) => !phases.at(-1)!.includes(index))) {
    const free = left.filter((index) => !left.some((other) => other !== index && follows(index, other)));
    phases.push(free.length ? free : left);
  }
  return phases;
}
