/** The fixtures and options that every test can ask for. */
import type { Fixtures } from "./fixtures.ts";

type Use = (value: unknown) => Promise<void>;

/** What the test that is running has. */
export interface Stage {
  /** @throws If a beforeAll or afterAll hook asks, since each test has a tab of its own. */
  object(name: "tab" | "page" | "browser"): unknown;
}

export function builtInFixtures(stage: Stage): Fixtures {
  // deno-lint-ignore no-empty-pattern
  const giving = (name: Parameters<Stage["object"]>[0]) => ({}, use: Use) => use(stage.object(name));
  return {
    browserName: ["chromium", { scope: "worker" }],
    browser: giving("browser"),
    tab: giving("tab"),
    page: giving("page"),
  };
}
