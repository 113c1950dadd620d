/** Fixtures as Playwright has them: set up when first asked for, and torn down in reverse. */
import { suggest } from "../../../base/suggest.ts";
import { failAt } from "../stack.ts";
import { parameterNames } from "./parameter_names.ts";

export type Body = (fixtures: Record<string, unknown>, info?: unknown) => unknown;
export type Fixtures = Record<string, unknown>;
type SetUp = (needed: Record<string, unknown>, use: (value: unknown) => Promise<void>, info: unknown) => unknown;

interface Fixture {
  name: string;
  /** A function sets it up. Anything else is its value. */
  source: unknown;
  scope: "test" | "worker";
  isAuto: boolean;
  site: Error;
  /** The one that it replaces, which it may ask for under its own name. */
  replaced: Fixture | undefined;
}

export type Pool = ReadonlyMap<string, Fixture>;

const OPTIONS = ["scope", "auto", "option", "box", "title"];

function splitOptions(name: string, given: unknown, site: Error): [unknown, { scope?: string; auto?: boolean }] {
  const options = Array.isArray(given) && given.length === 2 && typeof given[1] === "object" ? given[1] : undefined;
  const keys = Object.keys(options ?? {});
  if (!keys.some((key) => [...OPTIONS, "timeout"].includes(key))) return [given, {}];
  const foreign = keys.find((key) => !OPTIONS.includes(key));
  if (!foreign && [undefined, "test", "worker"].includes(options.scope)) return [(given as unknown[])[0], options];
  throw failAt(
    site,
    "TypeError",
    `Cannot define the fixture "${name}": ${
      foreign ? `tabspec does not support its option "${foreign}"` : 'its scope must be "test" or "worker"'
    }`,
  );
}

export function extendPool(base: Pool, fixtures: Fixtures, site: Error): Pool {
  const pool = new Map(base);
  for (const [name, given] of Object.entries(fixtures)) {
    const [source, { scope, auto }] = splitOptions(name, given, site);
    const replaced = pool.get(name);
    const kept = {
      scope: (scope ?? replaced?.scope ?? "test") as Fixture["scope"],
      isAuto: auto ?? replaced?.isAuto ?? false,
    };
    pool.set(name, { name, source, ...kept, site, replaced });
  }
  return pool;
}

/** `test.use`, where undefined goes back to the default. */
export function overridePool(pool: Pool, base: Pool, fixtures: Fixtures, site: Error): Pool {
  const unknown = Object.keys(fixtures).find((name) => !pool.has(name));
  if (unknown) throw failAt(site, "UnsupportedError", `Cannot use "${unknown}": ${lacking(unknown, pool, "option")}`);
  const result = new Map(extendPool(pool, fixtures, site));
  for (const [name, value] of Object.entries(fixtures)) if (value === undefined) result.set(name, base.get(name)!);
  return result;
}

function lacking(name: string, pool: Pool, what: string): string {
  const meant = suggest(name, pool.keys());
  const next = meant
    ? `Did you mean "${meant}"?`
    : `Define it with test.extend, or use one of ${[...pool.keys()].join(", ")}`;
  return `tabspec has no such ${what}\nNext: ${next}`;
}

interface Instance {
  fixture: Fixture;
  needs: Instance[];
  value: unknown;
  tearDown(): Promise<unknown>;
}

/** The fixtures that are set up in one process. */
export class FixtureRunner {
  #instances: Instance[] = [];

  /** Calls `body` with what it asks for. */
  async call(body: Body, site: Error, pool: Pool, info: unknown): Promise<unknown> {
    const needs = await this.#provideFor(body, { site }, pool, info, []);
    return await body(valuesOf(needs), info);
  }

  async setUpAutomatic(scope: Fixture["scope"], pool: Pool, info: unknown): Promise<void> {
    for (const fixture of pool.values()) {
      if (fixture.isAuto && fixture.scope === scope) await this.#provide(fixture, pool, info, []);
    }
  }

  /** @returns The pieces of work, each of which must be tried whatever became of the others. */
  takeTearDowns(scope: Fixture["scope"]): (() => Promise<unknown>)[] {
    const ending = this.#instances.filter(({ fixture }) => fixture.scope === scope);
    this.#instances = this.#instances.filter((instance) => !ending.includes(instance));
    return ending.reverse().map(({ tearDown }) => tearDown);
  }

  async #provideFor(
    fn: unknown,
    asker: Partial<Fixture> & { site: Error },
    pool: Pool,
    info: unknown,
    path: Fixture[],
  ) {
    const refuse = (text: string) => failAt(asker.site, "FixtureError", text);
    let names: string[];
    try {
      names = typeof fn === "function" ? parameterNames(fn) : [];
    } catch (error) {
      throw refuse((error as Error).message);
    }
    const needs: Instance[] = [];
    for (const name of names) {
      const fixture = name === asker.name ? asker.replaced : pool.get(name);
      if (!fixture) throw refuse(`Cannot provide "${name}": ${lacking(name, pool, "fixture")}`);
      if (path.includes(fixture)) {
        throw refuse(
          `Cannot provide "${name}": fixtures need each other (${
            [...path, fixture].map(({ name }) => name).join(" → ")
          })`,
        );
      }
      if (asker.scope === "worker" && fixture.scope === "test") {
        throw refuse(`Cannot provide "${name}" to the worker fixture "${asker.name}": it belongs to one test`);
      }
      needs.push(await this.#provide(fixture, pool, info, path));
    }
    return needs;
  }

  async #provide(fixture: Fixture, pool: Pool, info: unknown, path: Fixture[]): Promise<Instance> {
    const needs = await this.#provideFor(fixture.source, fixture, pool, info, [...path, fixture]);
    const known = this.#instances.find((instance) =>
      instance.fixture.name === fixture.name && instance.fixture.source === fixture.source &&
      instance.needs.every((need, i) => need === needs[i])
    );
    if (known) return known;
    const instance = { fixture, needs, ...await setUp(fixture, valuesOf(needs), info) };
    this.#instances.push(instance);
    return instance;
  }
}

function valuesOf(instances: Instance[]): Record<string, unknown> {
  return Object.fromEntries(instances.map(({ fixture, value }) => [fixture.name, value]));
}

async function setUp({ name, source, site }: Fixture, needed: Record<string, unknown>, info: unknown) {
  if (typeof source !== "function") return { value: source, tearDown: () => Promise.resolve() };
  // In a box, since the value may be a promise itself.
  const provided = Promise.withResolvers<{ value: unknown }>();
  const released = Promise.withResolvers<void>();
  const use = (value: unknown) => (provided.resolve({ value }), released.promise);
  const finished = (async () => await (source as SetUp)(needed, use, info))();
  finished.then(
    () =>
      provided.reject(
        failAt(site, "Error", `The fixture "${name}" ended without calling use()\nNext: Add await use(value)`),
      ),
    provided.reject,
  );
  return { ...await provided.promise, tearDown: () => (released.resolve(), finished) };
}
