/** The one place that picks a driver. */
import type { Backend } from "../tab/driver.ts";
import type { DriverDescriptor, SharedSettings } from "../tab/driver_descriptor.ts";
import * as registered from "./registered.ts";

export type RegisteredDriver = typeof registered[keyof typeof registered];
export type DriverName = RegisteredDriver["name"];
export type BackendSettings = SharedSettings & { driver: DriverName };
type Descriptor = DriverDescriptor & { name: DriverName };

export const DEFAULT_DRIVER: DriverName = "headless";

/** The default comes first. */
export const DRIVERS: readonly Descriptor[] = Object.values<Descriptor>(registered)
  .sort((a, b) => Number(b.name === DEFAULT_DRIVER) - Number(a.name === DEFAULT_DRIVER));

/** The driver that a surface is attached to with. */
export const ATTACHING_DRIVER: DriverName = DRIVERS.find(({ capabilities }) => capabilities.canAttach)!.name;

export function driverNamed(name: DriverName): Descriptor {
  return DRIVERS.find((driver) => driver.name === name)!;
}

/** The driver whose setting `key` is, if it is any driver's. */
export function driverOfSetting(key: string): DriverName | undefined {
  return DRIVERS.find(({ settings }) => Object.hasOwn(settings, key))?.name;
}

/** One backend serves for as long as this is the same. */
export function backendChoice(settings: BackendSettings): [DriverName, unknown] {
  return [settings.driver, driverNamed(settings.driver).backendOptions(settings)];
}

/** The browser is started or reached on first use. */
export function createBackend(settings: BackendSettings): Promise<Backend> {
  const driver = driverNamed(settings.driver);
  return driver.createBackend(driver.backendOptions(settings));
}
