import type { Protocol } from "puppeteer-core";

/** By a mark in the user agent, which has its version where there is one. Android's also says Linux. */
const PLATFORMS: [name: string, mark: RegExp][] = [
  ["Android", /Android ([\d.]+)/],
  ["iOS", /(?:iPhone|CPU) OS ([\d_]+)/],
  ["macOS", /Mac OS X ([\d_.]+)/],
  ["Windows", /Windows NT ([\d.]+)/],
  ["Linux", /Linux/],
];

/** Chromium sends no `Sec-CH-UA` headers with another user agent, unless it is told what goes with that. */
export function clientHintsOf(userAgent: string, mobile = false): Protocol.Emulation.UserAgentMetadata {
  const [platform, mark] = PLATFORMS.find(([, mark]) => mark.test(userAgent)) ?? ["Windows", /^/];
  return {
    platform,
    platformVersion: mark.exec(userAgent)![1] ?? "",
    architecture: /^(Android|iOS)$/.test(platform) || /\bARM/.test(userAgent) ? "arm" : "x86",
    model: "",
    mobile,
  };
}
