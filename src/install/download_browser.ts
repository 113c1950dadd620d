import { dirname, join, relative } from "node:path";
import { Browser, BrowserPlatform, install } from "@puppeteer/browsers";
import { statOf } from "../base/stat_of.ts";
import type { BrowserKind } from "./browser_places.ts";
import { browserVersion } from "./browser_version.ts";
import { downloadFolder, type Machine } from "./machine.ts";

/**
 * A Chrome for Testing build of the version that the tests run on, which is Debian's. Not every version has a build, so
 * take one that a release of puppeteer or Playwright pins. This is puppeteer 25.16's.
 */
export const CHROME_BUILD = "156.0.8078.47";

const PLATFORMS: Record<string, BrowserPlatform> = {
  "linux x86_64": BrowserPlatform.LINUX,
  "darwin x86_64": BrowserPlatform.MAC,
  "darwin aarch64": BrowserPlatform.MAC_ARM,
};

export interface DownloadOptions {
  say(line: string): void;
  /** How long the server may be silent. */
  stallMs?: number;
}

function progressLine(): (received: number, total: number) => void {
  const megabytes = (bytes: number) => Math.round(bytes / 1e6);
  let shown = "";
  return (received, total) => {
    const amount = total ? `${megabytes(received)} of ${megabytes(total)}` : megabytes(received);
    const line = `\r${amount} MB${received === total ? "\n" : ""}`;
    if (line !== shown) Deno.stderr.writeSync(new TextEncoder().encode(shown = line));
  };
}

/**
 * Downloads {@link CHROME_BUILD}, from `TABSPEC_DOWNLOAD_URL` if set.
 * It is unpacked aside and enters the cache only once it has started, so a broken download is never found later.
 *
 * @throws If that fails, with the reason.
 */
export async function downloadBrowser(kind: BrowserKind, machine: Machine, options: DownloadOptions): Promise<void> {
  const { say, stallMs = 60_000 } = options;
  const platform = PLATFORMS[`${machine.os} ${machine.arch}`];
  if (!platform) throw new Error(`there is no build for ${machine.os} on ${machine.arch}`);
  const cache = downloadFolder(machine);
  if (!cache) throw new Error("neither HOME nor XDG_CACHE_HOME says where to keep it");
  const browser = kind === "shell" ? Browser.CHROMEHEADLESSSHELL : Browser.CHROME;

  await Deno.mkdir(cache, { recursive: true });
  const staging = await Deno.makeTempDir({ dir: cache, prefix: ".download-" });

  // The library waits for ever on a connection that goes silent.
  const stalled = Promise.withResolvers<never>();
  const watch = () => setTimeout(() => stalled.reject(new Error(`nothing arrived for ${stallMs} ms`)), stallMs);
  let watchdog = watch();
  const showProgress = Deno.stderr.isTerminal() ? progressLine() : undefined;
  const downloadProgressCallback = (received: number, total: number) => {
    clearTimeout(watchdog);
    if (received !== total) watchdog = watch();
    showProgress?.(received, total);
  };

  try {
    say(`Downloading ${browser} ${CHROME_BUILD} to ${cache}`);
    const baseUrl = machine.env("TABSPEC_DOWNLOAD_URL")?.replace(/\/+$/, "");
    const build = await Promise.race([
      install({ browser, buildId: CHROME_BUILD, platform, baseUrl, cacheDir: staging, downloadProgressCallback }),
      stalled.promise,
    ]);
    await browserVersion(build.executablePath);

    const destination = join(cache, relative(staging, build.path));
    await Deno.mkdir(dirname(destination), { recursive: true });
    // A copy that is already there is damaged, or we would not have come this far.
    if (statOf(destination)) await Deno.rename(destination, join(staging, "replaced"));
    await Deno.rename(build.path, destination);
  } finally {
    clearTimeout(watchdog);
    await Deno.remove(staging, { recursive: true });
  }
}
