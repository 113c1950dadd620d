import { Progress } from "../base/progress.ts";
import { type BackendSettings, createBackend, describeCmux } from "../drivers/backends.ts";
import { findBrowser } from "../install/find_browser.ts";
import { DEFAULT_VIEWPORT } from "../tab/viewport.ts";
import { examine, type Finding } from "./finding.ts";

const OPEN_TIMEOUT_MS = 30_000;

/** Starts or reaches the browser as a run would, opens a tab, and gives the browser's version. */
async function openOneTab(settings: BackendSettings): Promise<string> {
  await using backend = await createBackend(settings);
  const version = await backend.version();
  using progress = new Progress(undefined, OPEN_TIMEOUT_MS);
  const blank = { baseUrl: undefined, servesBaseUrl: false, initScripts: [], checkFileUrl() {} };
  await using _tab = await backend.open(progress, { ...blank, viewport: DEFAULT_VIEWPORT });
  return version;
}

export function checkBrowser(settings: BackendSettings): Promise<Finding> {
  return examine(async () => {
    const version = await openOneTab({ ...settings, driver: "headless" });
    if (settings.connect) return `${version} opened a tab, through --connect`;
    const { path } = await findBrowser({ path: settings.browser, headed: settings.headed });
    const whyUnguarded = Deno.uid() === 0 ? "as root" : !settings.browserSandbox && "as asked";
    return `${version} at ${path} opened a tab${whyUnguarded ? `, without its own sandbox ${whyUnguarded}` : ""}`;
  }, "Run: npx tabspec install. Or name another browser with --browser <path>");
}

/** @param opensTab A tab shows in the user's window for a moment, so it is opened only if cmux is to be used. */
export function checkCmux(settings: BackendSettings, opensTab: boolean): Promise<Finding> {
  return examine(async () => {
    const { address, accessMode } = await describeCmux(settings.cmuxSocket);
    const reached = `${address} lets us in, with access mode ${accessMode}`;
    return opensTab ? `${reached}; ${await openOneTab({ ...settings, driver: "cmux" })} opened a tab` : reached;
  }, "Check that cmux is running and has a window open");
}
