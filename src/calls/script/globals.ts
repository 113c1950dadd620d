/** The calls that need no tab: `wait`, `read`, `tool` and those of `browser`. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { type Call, type Calls, onSpec } from "../core/call.ts";
import { READERS, readFile } from "../core/files.ts";
import { milliseconds, options, scriptFunction } from "../core/parameters.ts";
import type { CallScope } from "../core/scope.ts";
import { pause } from "../core/shared/documents.ts";

const TOOL = "tool.";

function reading(convert: (bytes: Uint8Array, path: string) => unknown): Call<CallScope> {
  return onSpec({
    effect: "reads",
    isLong: true,
    // The record has reads in a list of their own.
    isStep: false,
    verb: "read",
    parameters: { path: z.string() },
    run: async (scope, { path }) => convert(await readFile(scope, path, "read"), path),
  });
}

export const GLOBALS: Calls<CallScope> = {
  wait: pause,
  "wait.until": onSpec({
    effect: "waits",
    about: "retrying",
    name: "wait",
    enclosesCalls: true,
    verb: "wait for",
    parameters: { fn: scriptFunction, options: options({ interval: milliseconds.default(100) }) },
    async run({ progress }, { fn, options }) {
      progress.obstacle = { reason: "it still gives a falsy value" };
      while (!await progress.race(fn.invoke())) await progress.sleep(options.interval);
    },
  }),
  ...Object.fromEntries(Object.entries(READERS).map(([name, convert]) => [name, reading(convert)])),
  [`${TOOL}*`]: onSpec({
    effect: "sets",
    isLong: true,
    parameters: { args: z.unknown().optional() },
    run({ name, tools = {}, progress, recorder }, { args }) {
      recorder.record.unrepeatable ??= `it called ${name}`;
      const [wanted, names] = [name.slice(TOOL.length), Object.keys(tools)];
      if (!names.includes(wanted)) {
        throw new TabspecError(`Cannot call ${name}: there is no such tool`, {
          next: names.length
            ? `The tools are ${names.join(", ")}`
            : "Tools come from a program that embeds tabspec, and none has given any",
        });
      }
      return tools[wanted]!(args as never, { signal: progress.signal });
    },
  }),
};

export const ON_BROWSER: Calls<CallScope> = {
  pages: onSpec({
    effect: "reads",
    verb: "list pages",
    run: ({ browser, remotes }) => browser.openTabs.map((tab) => remotes.handTab(tab, "page")),
  }),
  newPage: onSpec({
    effect: "sets",
    isLong: true,
    verb: "open a page",
    run: async ({ browser, progress, remotes }) => remotes.handTab(await browser.own.newTab(progress), "page"),
  }),
  version: onSpec({
    effect: "reads",
    about: "version",
    verb: "read the version",
    run: ({ browser }) => browser.backend.version(),
  }),
};
