/** Fixtures as Playwright has them: set up when first asked for, and torn down in reverse. */
import { suggest } from "../../../base/suggest.ts";
import { failAt } from "../stack.ts";
import { isDeclared, parameterNames } from "./parameter_names.ts";

export type Body = (fixtures: Record<string, unknown>, info?: unknown) => unknown;
export type Fixtures = Record<string, unknown>;
type SetUp = (needed: Record<string, unknown>, use: (value: unknown) => Promise<void>, info: unknown) => unknown;

interface Fixture {
  name: string;
  /** A function sets it up. Anything else is its value. */
  source: unknown;
  scope: "test" | "worker";
  isAuto: boolean;
  /** A config may give it another value. */
  isOption: boolean;
  /** A time limit of its own, for setting it up and for tearing it down. */
  timeout: number | undefined;
  site: Error;
  /** The one that it replaces, which it may ask for under its own name. */
  replaced: Fixture | undefined;
}

export type Pool = ReadonlyMap<string, Fixture>;

const OPTIONS = ["scope", "auto", "option", "box", "title", "timeout"];

function splitOptions(
  name: string,
  given: unknown,
  site: Error,
): [unknown, { scope?: string; auto?: boolean; option?: boolean; timeout?: number }] {
  const options = Array.isArray(given) && given.length === 2 && typeof given[1] === "object" ? given[1] : undefined;
  const keys = Object.keys(options ?? {});
  if (!keys.some((key) => OPTIONS.includes(key))) return [given, {}];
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
    const [source, { scope, auto, option, timeout }] = splitOptions(name, given, site);
    const replaced = pool.get(name);
    const kept = {
      scope: (scope ?? replaced?.scope ?? "test") as Fixture["scope"],
      isAuto: auto ?? replaced?.isAuto ?? false,
      isOption: !!option,
      timeout: timeout ?? replaced?.timeout,
    };
    pool.set(name, { name, source, ...kept, site, replaced });
  }
  return pool;
}

/** A config's `use`. Each value takes the place of an option's default, so what extends that option still applies. */
export function configurePool(pool: Pool, values: Fixtures): Pool {
  const configure = (fixture: Fixture, source: unknown): Fixture =>
    fixture.isOption
      ? { ...fixture, source, replaced: fixture }
      : { ...fixture, replaced: fixture.replaced && configure(fixture.replaced, source) };
  const given = Object.entries(values).filter(([name, value]) => value !== undefined && pool.has(name));
  return new Map([...pool, ...given.map(([name, value]) => [name, configure(pool.get(name)!, value)] as const)]);
}

/** `test.use`, where undefined goes back to the default. */
export function overridePool(pool: Pool, base: Pool, fixtures: Fixtures, site: Error, mayAdd = false): Pool {
  const unknown = Object.keys(fixtures).find((name) => !pool.has(name));
  if (unknown && !mayAdd) {
    throw failAt(site, "UnsupportedError", `Cannot use "${unknown}": ${lacking(unknown, pool, "option")}`);
  }
  const result = new Map(extendPool(pool, fixtures, site));
  for (const [name, value] of Object.entries(fixtures)) {
    if (value === undefined && base.has(name)) result.set(name, base.get(name)!);
  }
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
  readonly #underWay = new Set<string>();
  /** Does work outside the running test's time. Without a limit, it has as long as that test. */
  aside: <T>(limitMs: number | undefined, work: () => Promise<T>) => Promise<T> = (_, work) => work();

  /** Whether a worker fixture has something to tear down. */
  get hasLasting(): boolean {
    return this.#instances.some(({ fixture }) => fixture.scope === "worker" && !isPlain(fixture));
  }

  /** Whether it waits for one that is being set up, as an option does for a fixture that signs in. */
  isBlocked(fixture: Fixture | undefined, pool: Pool, path: Fixture[] = []): boolean {
    if (!fixture || path.includes(fixture) || typeof fixture.source !== "function") return false;
    const needs = parameterNames(fixture.source).map((name) =>
      name === fixture.name ? fixture.replaced : pool.get(name)
    );
    return this.#underWay.has(fixture.name) || needs.some((need) => this.isBlocked(need, pool, [...path, fixture]));
  }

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
    const hasOwnTime = fixture.timeout !== undefined || (fixture.scope === "worker" && !isPlain(fixture));
    const timed = <T>(work: () => Promise<T>) => hasOwnTime ? this.aside(fixture.timeout, work) : work();
    this.#underWay.add(fixture.name);
    const { value, tearDown } = await timed(() => setUp(fixture, valuesOf(needs), info))
      .finally(() => this.#underWay.delete(fixture.name));
    const instance = { fixture, needs, value, tearDown: () => timed(tearDown) };
    this.#instances.push(instance);
    return instance;
  }
}

/** It is a value, or a function of ours that only gives one. */
function isPlain({ source }: Fixture): boolean {
  return typeof source !== "function" || isDeclared(source);
}

function valuesOf(instances: Instance[]): Record<string, unknown> {
  return Object.fromEntries(instances.map(({ fixture, value }) => [fixture.name, value]));
}

async function setUp(
  { name, source, site }: Fixture,
  needed: Record<string, unknown>,
  info: unknown,
): Promise<Pick<Instance, "value" | "tearDown">> {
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
