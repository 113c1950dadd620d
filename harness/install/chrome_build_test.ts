import assert from "node:assert/strict";
import { browserVersion } from "../../src/install/browser_version.ts";
import { CHROME_BUILD } from "../../src/install/download_browser.ts";
import { findBrowser } from "../../src/install/find_browser.ts";

/** Debian moves on a day of its own choosing, and may skip versions. Up to this many, that is only a warning. */
const TOLERATED_VERSIONS = 6;

Deno.test("tabspec install downloads the version of Chrome that these tests run on, or one near it", async () => {
  const tested = await browserVersion((await findBrowser({ headed: false })).path);
  const [ours, theirs] = [CHROME_BUILD, tested].map((version) => Number(/(\d+)(\.\d+){3}/.exec(version)?.[1]));
  const drift = `tabspec install downloads Chrome ${CHROME_BUILD}, but the tests run on ${tested}. ` +
    "Update CHROME_BUILD in src/install/download_browser.ts";
  assert(Math.abs(ours - theirs) <= TOLERATED_VERSIONS, drift);
  if (ours !== theirs) console.warn(`Warning: ${drift}`);
});
