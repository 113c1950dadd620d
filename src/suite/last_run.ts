/** Playwright's `.last-run.json` and the ids in it, so that either runner can go on from the other's run. */
import { createHash } from "node:crypto";
import { dirname, join, relative } from "node:path";
import * as z from "zod";
import { decodeText } from "../base/text.ts";
import { UsageError } from "../base/errors.ts";
import { statOf } from "../base/stat_of.ts";
import type { ConfigFacts } from "../protocol/suite.ts";
import type { SuiteOptions } from "./options.ts";

const lastRunSchema = z.object({ failedTests: z.array(z.string()) });

interface OpenedSuite {
  facts: ConfigFacts;
  projects: number[];
  options: SuiteOptions;
}

interface TestName {
  project: { id: string; testDir: string };
  rootDir: string;
  file: string;
  titles: string[];
  repeatEachIndex: number;
}

export function testIdOf({ project, rootDir, file, titles, repeatEachIndex }: TestName): string {
  const short = (text: string) => createHash("sha1").update(text).digest("hex").slice(0, 20);
  const repeat = repeatEachIndex ? ` (repeat:${repeatEachIndex})` : "";
  const name = `[project=${project.id}]${[relative(rootDir, file), ...titles].join("\x1e")}${repeat}`;
  return `${short(relative(project.testDir, file))}-${short(name)}`;
}

function pathOf({ facts, projects }: OpenedSuite): string {
  return join(facts.projects[projects[0] ?? 0]!.outputDir, ".last-run.json");
}

/** Undefined if there has been no run, and then every test is due. @throws {UsageError} */
export async function readLastFailed(suite: OpenedSuite): Promise<Set<string> | undefined> {
  const path = pathOf(suite);
  if (!statOf(path)) return undefined;
  try {
    return new Set(lastRunSchema.parse(JSON.parse(decodeText(await Deno.readFile(path)))).failedTests);
  } catch {
    throw new UsageError(`Cannot read ${suite.options.settings.workspace.nameOf(path)}: it lists no failed tests`, {
      next: "Run once without --last-failed",
    });
  }
}

export async function writeLastRun(suite: OpenedSuite, status: string, failedTests: string[]): Promise<void> {
  const path = pathOf(suite);
  await Deno.mkdir(dirname(path), { recursive: true });
  await Deno.writeTextFile(path, JSON.stringify({ status, failedTests }, null, 2));
}
