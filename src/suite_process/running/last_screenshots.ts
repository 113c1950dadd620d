/** The option `screenshot`: a picture of each page as its test leaves it. */
import type { RunningTest } from "../../sandbox/child/playwright/test_info.ts";
import type { TeamSuite } from "../team_suite.ts";

const PATIENCE_MS = 5000;

interface Pictured extends RunningTest {
  suite: TeamSuite;
  attachments: object[];
  outputPath(name: string): string;
}

interface Browser {
  contexts(): { pages(): { screenshot(options: object): Promise<unknown> }[] }[];
}

export async function takeLastScreenshots(test: Pictured): Promise<void> {
  const { stage, browser } = test.suite.player;
  const { screenshot: given } = await stage.fixtures(["screenshot"]);
  const { mode, ...options } = typeof given === "string" ? { mode: given } : given as { mode?: string };
  const hasFailed = test.status !== test.expectedStatus;
  const isDue = mode === "on" ||
    (hasFailed && (mode === "only-on-failure" || (mode === "on-first-failure" && !test.order.retry)));
  const pages = isDue ? (browser as Browser).contexts().flatMap((context) => context.pages()) : [];
  for (const [i, page] of pages.entries()) {
    const path = test.outputPath(`test-${hasFailed ? "failed" : "finished"}-${i + 1}.png`);
    // A page that hangs has none, which is no failure of its own.
    await page.screenshot({ ...options, path, timeout: PATIENCE_MS, caret: "initial" })
      .then(() => test.attachments.push({ name: "screenshot", contentType: "image/png", path }), () => {});
  }
}
