/** `defineConfig`. */
import type { UserConfig } from "./full_config.ts";

function merge(earlier: UserConfig, later: UserConfig): UserConfig {
  const [before, added] = [earlier.projects ?? [], later.projects ?? []];
  const projects = [
    ...before.map((project) => {
      const change = added.find(({ name }) => name === project.name);
      return change ? { ...project, ...change, use: { ...project.use, ...change.use } } : project;
    }),
    ...added.filter(({ name }) => !before.some((project) => project.name === name)),
  ];
  return {
    ...{ ...earlier, ...later },
    expect: { ...earlier.expect, ...later.expect },
    use: { ...earlier.use, ...later.use },
    build: { ...earlier.build, ...later.build },
    webServer: [earlier.webServer ?? [], later.webServer ?? []].flat(),
    ...projects.length && { projects },
  };
}

/** Each later config is laid over the earlier ones. */
export function defineConfig(...configs: UserConfig[]): UserConfig {
  return configs.reduce(merge);
}
