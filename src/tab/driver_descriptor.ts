/** All that the rest of tabspec knows of a driver. A descriptor loads with every command, so it imports lazily. */
import type { SettingRows, ValuesOf } from "../base/setting.ts";
import type { Backend } from "./driver.ts";

/** The settings that belong to no driver, but that a driver may depend on or refuse. */
export interface SharedSettings {
  site?: unknown;
  baseUrl?: string;
  record?: string;
  replay?: string;
  allowHosts?: readonly string[];
  affected?: boolean;
}

export interface DoctorCheck<Settings> {
  /** The word that its line starts with. */
  topic: string;
  /** The fix for an error that brings none. */
  advice: string;
  /** @returns What it found to work. */
  check(settings: Settings, visit: DoctorVisit): Promise<string>;
}

export interface DoctorVisit {
  /** Whether the config or a flag asks for this driver. */
  isNeeded: boolean;
  /** Starts or reaches the browser as a run would, opens a tab, and gives the browser's version. */
  openOneTab(): Promise<string>;
}

export interface BenchIdentity {
  id: string;
  kind: "browser" | "app" | "host" | "unidentified";
  label: string;
  version: string;
}

/** A backend that has started for a benchmark. */
export interface RunningBackend {
  backend: Backend;
  /** Its counts only grow. */
  meter: { readonly roundTrips: number; readonly standing?: number; readonly isIdle?: boolean };
  identify(): Promise<BenchIdentity>;
}

export interface BenchBackend<Settings> {
  /** Whether we start its processes, and so can tell their memory. */
  isOurs: boolean;
  /** The keys of the drivers' settings that it heeds. */
  heeds(settings: Settings): string[] | Promise<string[]>;
  /** @param owned Takes all that must be stopped afterwards. @throws {EnvironmentError} If it is not available. */
  start(settings: Settings, owned: AsyncDisposableStack): Promise<RunningBackend>;
}

export interface DriverDescriptor<Settings = SharedSettings, Options = unknown> {
  /** The value of `--driver`, and its backend's `name`. */
  name: string;
  /** Its rows of the table of settings. Their flags are refused under another driver. */
  settings: SettingRows;
  /** What is known without a browser. What only an open tab can tell is in its `Driver`. */
  capabilities: {
    /** Whether `openTab({ surface })` can take over a tab that is there already. */
    /** As Playwright names it. */
    engine: "chromium" | "webkit";
    canAttach: boolean;
    /** For a browser that gains nothing from more. */
    defaultWorkers?: number;
  };
  /** @param flags The settings that were given for this run alone. @throws {UsageError} For what it cannot honour. */
  checkSettings?(settings: Settings, flags: object): void;
  /** All that its backend depends on, as JSON. One backend serves for as long as this is the same. */
  backendOptions(settings: Settings): Options;
  /** The browser is started or reached on first use. */
  createBackend(options: Options): Promise<Backend>;
  doctor: DoctorCheck<Settings>;
  /** By the names that `bench --backend` takes. */
  bench: Record<string, BenchBackend<Settings>>;
}

export type DriverSettings<Rows extends SettingRows> = ValuesOf<Rows> & SharedSettings;

/** Types a descriptor's functions by its own rows. */
export function describeDriver<const Name extends string, Rows extends SettingRows, Options>(
  descriptor: { name: Name; settings: Rows } & Omit<DriverDescriptor<DriverSettings<Rows>, Options>, "settings">,
): { name: Name; settings: Rows } & Omit<DriverDescriptor<DriverSettings<Rows>, Options>, "name" | "settings"> {
  return descriptor;
}
