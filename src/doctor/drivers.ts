import { Progress } from "../base/progress.ts";
import { type BackendSettings, createBackend, driverNamed } from "../drivers/backends.ts";
import { DEFAULT_VIEWPORT } from "../tab/viewport.ts";
import { examine, type Finding } from "./finding.ts";

const OPEN_TIMEOUT_MS = 30_000;

async function openOneTab(settings: BackendSettings): Promise<string> {
  await using backend = await createBackend(settings);
  const version = await backend.version();
  using progress = new Progress(undefined, OPEN_TIMEOUT_MS);
  const blank = { baseUrl: undefined, servesBaseUrl: false, initScripts: [], checkFileUrl() {} };
  await using _context = await backend.open(progress, { ...blank, viewport: DEFAULT_VIEWPORT });
  return version;
}

export function checkDriver(settings: BackendSettings, isNeeded: boolean): Promise<Finding> {
  const { doctor } = driverNamed(settings.driver);
  return examine(() => doctor.check(settings, { isNeeded, openOneTab: () => openOneTab(settings) }), doctor.advice);
}
