/** The calls that a page has in common with its context. Made on a context, they reach all its pages. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import type { Emulation } from "../../tab/driver.ts";
import { ScriptFunction, toPageFunction } from "../../tab/page_function.ts";
import { type Call, type Calls, onTab, onTabOrContext } from "../core/call.ts";
import { readFile } from "../core/files.ts";
import { code, options, scriptFunction } from "../core/parameters.ts";
import type { OnTab, OnTabOrContext } from "../core/scope.ts";
import { headers, routing } from "../core/shared/routes.ts";
import { concealHeaders } from "./conceal.ts";
import { TIMEOUT_SETTERS } from "./timeouts.ts";
import { toRegExp } from "./url_glob.ts";
import { colorScheme, reducedMotion } from "./use_options.ts";

export async function emulate({ context, tab, progress }: OnTabOrContext, given: Emulation): Promise<void> {
  const changes = Object.entries(given).filter(([, value]) => value !== undefined);
  if (changes.length) await (tab ?? context).driver.emulate(progress, Object.fromEntries(changes));
}

const initScript = z.union(
  [code, z.strictObject({ path: z.string() }), z.strictObject({ content: z.string() })],
  "expected a function, a string, { path } or { content }",
);

async function sourceOf(scope: OnTabOrContext, script: z.output<typeof initScript>, arg: unknown): Promise<string> {
  if (script instanceof ScriptFunction) return `(${toPageFunction(script)}\n)(${JSON.stringify(arg) ?? ""})`;
  if (arg !== undefined) throw new TabspecError("only a function takes an argument");
  if (typeof script === "string") return script;
  return "content" in script ? script.content : decodeText(await readFile(scope, script.path, "read"));
}

export const ON_PAGE_OR_CONTEXT: Calls<OnTabOrContext> = {
  ...routing(scriptFunction, (scope, url) => url instanceof ScriptFunction ? url : toRegExp(scope, url)),
  ...TIMEOUT_SETTERS,
  addInitScript: onTabOrContext({
    effect: "sets",
    needsAwait: "unlessLate",
    verb: "add the script",
    parameters: { script: initScript, arg: z.unknown().optional() },
    async run(scope, { script, arg }) {
      const wrapped = `(() => {\n${await sourceOf(scope, script, arg)}\n})()`;
      // Refuses what does not parse.
      toPageFunction(wrapped);
      await (scope.tab ?? scope.context).driver.addInitScript(scope.progress, wrapped);
    },
  }),
  setExtraHTTPHeaders: onTabOrContext({
    effect: "sets",
    verb: "set headers",
    conceal: concealHeaders,
    parameters: { headers },
    async run(scope, { headers }) {
      await emulate(scope, { extraHTTPHeaders: headers });
      if (!scope.tab) scope.context.extraHeaders = headers;
    },
  }),
};

export const emulateMedia: Call<OnTab> = onTab({
  effect: "sets",
  verb: "emulate",
  parameters: { options: options({ colorScheme, reducedMotion, media: z.enum(["screen", "print"]).nullish() }) },
  run: (scope, { options: { colorScheme, reducedMotion, media } }) =>
    emulate(scope, { colorScheme, reducedMotion, media }),
});
