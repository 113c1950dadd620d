/** The backends that can be timed. */
import type { Settings } from "../config/settings.ts";
import { type DriverName, DRIVERS } from "../drivers/backends.ts";
import type { BenchBackend, RunningBackend } from "../tab/driver_descriptor.ts";
import { CMUX_HOSTS } from "./cmux_hosts.ts";

export interface Candidate extends BenchBackend<Settings> {
  name: string;
  driver: DriverName;
  /** Unless it is asked for, it takes part only while this app is not available. */
  standsInFor?: string;
}

export const CANDIDATES: readonly Candidate[] = [
  ...DRIVERS.flatMap(({ name: driver, bench }) =>
    Object.entries(bench).map(([name, backend]) => ({ ...backend, name, driver }))
  ),
  ...CMUX_HOSTS,
];

export const BACKEND_NAMES = CANDIDATES.map(({ name }) => name);

export type Running = RunningBackend & AsyncDisposable;

/** A candidate with its settings. */
export interface Contender extends Pick<Candidate, "name" | "driver" | "isOurs"> {
  /** @throws {EnvironmentError} */
  start(): Promise<Running>;
}

export function contenderFor(candidate: Candidate, settings: Settings): Contender {
  return {
    name: candidate.name,
    driver: candidate.driver,
    isOurs: candidate.isOurs,
    async start() {
      await using owned = new AsyncDisposableStack();
      const running = await candidate.start(settings, owned);
      const resources = owned.move();
      return { ...running, [Symbol.asyncDispose]: () => resources.disposeAsync() };
    },
  };
}
