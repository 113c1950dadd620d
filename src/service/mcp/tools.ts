/** The tools that an agent sees: their names, their arguments, and who does the work. */
// @ts-types="@modelcontextprotocol/sdk/types"
import type { ToolAnnotations } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { checkConfig } from "../../config/config.ts";
import type { Guide } from "./guide.ts";
import { type Reply, scriptReply } from "./replies.ts";
import type { Runs } from "./runs.ts";
import { saveSpec } from "./save/save_spec.ts";
import type { Tabs } from "./tabs.ts";

export interface CallContext {
  signal: AbortSignal;
  progress(done: number, total: number): void;
}

export interface Tool {
  description: string;
  inputSchema: z.ZodObject;
  annotations: ToolAnnotations;
  run(args: never, context: CallContext): Reply | Promise<Reply>;
}

function tool<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
  run: (args: z.output<z.ZodObject<Shape>>, context: CallContext) => Reply | Promise<Reply>,
  annotations: ToolAnnotations = {},
): Tool {
  return { description, inputSchema: z.strictObject(shape), annotations, run };
}

const READ_ONLY = { readOnlyHint: true, openWorldHint: false };
const tab = z.string().min(1).max(64).default("main").describe("The tab's name");
const params = z.record(z.string(), z.unknown()).optional().describe("Values for `params`");
const timeoutMs = z.number().int().positive().max(2 ** 31 - 1).optional();

export function toolsFor(tabs: Tabs, runs: Runs, guide: Guide): Record<string, Tool> {
  return {
    run_script: tool(guide.section("Scripts"), {
      code: z.string().describe("TypeScript or JavaScript"),
      tab,
      params,
      timeoutMs: timeoutMs.describe(`By default ${tabs.workbench.settings.timeout}`),
      surface: z.string().min(1).optional()
        .describe("On cmux only: the UUID of an existing browser surface for a new tab to attach to. It is left open"),
    }, async ({ tab, ...request }, { signal }) => {
      const result = await tabs.run(tab, { ...request, signal });
      return scriptReply(tab, result, result.folder);
    }),

    list_tabs: tool(
      "Lists the tabs, each with its URL and the numbers of the scripts that passed on it.",
      {},
      () => ({ blocks: [tabs.describe()] }),
      READ_ONLY,
    ),

    close_tab: tool(
      "Closes a tab, and aborts any script on it. Its scripts can be saved until its name is used again.",
      { tab },
      async ({ tab }) => ({ blocks: [await tabs.close(tab)] }),
      { idempotentHint: true, openWorldHint: false },
    ),

    save_spec: tool(guide.section("Saving"), {
      path: z.string().describe('In the workspace, such as "specs/checkout.spec.ts"'),
      tab,
      scripts: z.array(z.number().int()).min(1).optional().describe("The scripts to keep. By default, all that worked"),
      overwrite: z.boolean().optional().describe("Replace the file if it exists"),
      as: z.enum(["script", "module"]).optional().describe("A script, by default, or a Playwright test"),
      verify: z.boolean().optional().describe("false skips the trial run, which repeats every action"),
    }, async ({ tab, ...request }, { signal }) => {
      const reply = await saveSpec(tabs.workbench, tabs.historyOf(tab), { ...request, signal });
      if (!reply.isError && reply.folder) runs.latest = reply.folder;
      return reply;
    }),

    run_specs: tool("Runs spec files, each in a clean tab. Gives counts, what failed and why, and the run's folder.", {
      paths: z.array(z.string().min(1)).optional().describe(
        "Files, folders or globs in the workspace. By default, all",
      ),
      grep: z.string().optional().describe("Run only specs whose id or tags match this regular expression"),
      params,
      timeoutMs: timeoutMs.describe("For each spec"),
    }, ({ paths, grep, params, timeoutMs }, { signal, progress }) => {
      checkConfig({ grep }, (key) => key);
      let [done, total] = [0, 0];
      return runs.run({
        paths,
        overrides: {
          ...grep !== undefined && { grep },
          ...timeoutMs && { timeout: timeoutMs },
          params: z.record(z.string(), z.json()).parse(params ?? {}),
        },
        signal,
        report(event) {
          if (event.type === "runStart") total = event.total;
          if (event.type === "specEnd") progress(++done, total);
        },
      });
    }),

    verify_run: tool(
      "Checks that a run's record is intact, and that the files it depended on have not changed since. It runs nothing.",
      { run: z.string().min(1).optional().describe("A run's folder. By default, the latest") },
      ({ run }) => runs.verify(run),
      READ_ONLY,
    ),
  };
}
