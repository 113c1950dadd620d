/** A project outside the repository, in which a checkout's tests run under either runner. */
import { cpSync, existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import { findBrowser } from "../../src/install/find_browser.ts";
import { PLAYWRIGHT, run } from "../apps/app.ts";
import { writeFiles } from "../project.ts";

export const FOLDER = join(tmpdir(), "bench-conformance");
export const TEST_FILES = ["tests/page/*.spec.ts", "tests/library/browsercontext-*.spec.ts"];
export const WEBKIT_CONFIG = "webkit.config.mjs";

const NEEDED = ["page", "assets", "config", "third_party"];
const PACKAGES = ["ws@8", "mime@3", "debug@4", "formidable@2", "pngjs@7", "pixelmatch@5"];
const TEST_MS = 10_000;
const ASSERTION_MS = 3000;

function supplied(name: string): string {
  return Deno.readTextFileSync(new URL(`supplied/${name}`, import.meta.url));
}

async function copyFrom(checkout: string): Promise<void> {
  for (const name of NEEDED) cpSync(join(checkout, "tests", name), join(FOLDER, "tests", name), { recursive: true });
  for (const file of globSync("tests/library/browsercontext-*", { cwd: checkout, onlyFiles: false })) {
    cpSync(join(checkout, file), join(FOLDER, file), { recursive: true });
  }
  writeFiles(FOLDER, { "package.json": "{}" });
  await run(FOLDER, "npm", "install", "--no-audit", "--no-fund", PLAYWRIGHT, ...PACKAGES);
}

export async function prepare(checkout: string): Promise<void> {
  if (!existsSync(join(FOLDER, "node_modules"))) await copyFrom(checkout);
  const { path: browser } = await findBrowser({ headed: false });
  const config = {
    testDir: "tests",
    timeout: TEST_MS,
    expect: { timeout: ASSERTION_MS },
    snapshotPathTemplate: "{testDir}/{testFileDir}/{testFileName}-snapshots/{arg}-chromium{ext}",
    updateSnapshots: "none",
    use: { launchOptions: { executablePath: browser } },
  };
  const forWebKit = {
    ...config,
    snapshotPathTemplate: config.snapshotPathTemplate.replace("chromium", "webkit"),
    use: { browserName: "webkit" },
  };
  writeFiles(FOLDER, {
    "tests/config/supplied.js": supplied("fixtures.js"),
    "tests/config/browserTest.ts": 'export * from "./supplied.js";',
    "tests/page/pageTest.ts": 'export * from "../config/supplied.js";',
    "packages/playwright-core/lib/coreBundle.js": supplied("internals.js"),
    "packages/playwright-core/lib/utilsBundle.js": 'export * from "./coreBundle.js";',
    "packages/utils/third_party/extractZip.js": "export const extractZip = undefined;",
    "playwright.config.mjs": `export default ${JSON.stringify(config)};`,
    [WEBKIT_CONFIG]: `export default ${JSON.stringify(forWebKit)};`,
  });
}
