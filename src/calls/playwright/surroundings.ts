/** The calls that a page has in common with its context. Made on a context, they reach all its pages. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { decodeText } from "../../base/text.ts";
import { EVALUATE_GLOBAL } from "../../page/protocol.ts";
import type { Emulation } from "../../tab/driver.ts";
import { encodeArguments } from "../../tab/evaluation.ts";
import { ScriptFunction, toPageFunction } from "../../tab/page_function.ts";
import { type Call, type Calls, onTab, onTabOrContext } from "../core/call.ts";
import { readFile } from "../core/files.ts";
import { code, flag, options, scriptFunction } from "../core/parameters.ts";
import type { OnTab, OnTabOrContext } from "../core/scope.ts";
import { headers, routing } from "../core/shared/routes.ts";
import { toPageArguments } from "../core/shared/evaluation.ts";
import { addInitScript, inEveryFrame } from "./all_frames.ts";
import { CLOCK } from "./clock.ts";
import { concealHeaders } from "./conceal.ts";
import { disposable } from "./disposables.ts";
import { exposer, EXPOSING } from "./exposed.ts";
import { routeFromHAR } from "./har_routes.ts";
import { TIMEOUT_SETTERS } from "./timeouts.ts";
import { toRegExp } from "./url_glob.ts";
import { MEDIA } from "./use_options.ts";

export async function emulate({ context, tab, progress }: OnTabOrContext, given: Emulation): Promise<void> {
  const changes = Object.entries(given).filter(([, value]) => value !== undefined);
  if (changes.length) await (tab ?? context).driver.emulate(progress, Object.fromEntries(changes));
  if (!tab) Object.assign(context.emulation, Object.fromEntries(changes));
}

export const initScript = z.union(
  [code, z.strictObject({ path: z.string() }), z.strictObject({ content: z.string() })],
  "expected a function, a string, { path } or { content }",
);

export async function sourceOf(
  scope: OnTabOrContext,
  script: z.output<typeof initScript>,
  arg: unknown,
  exposes?: boolean,
) {
  if (script instanceof ScriptFunction) {
    const args = await toPageArguments(scope as OnTab, [arg], exposes ? await exposer(scope) : () => undefined);
    const decoding = `${EVALUATE_GLOBAL}.decodeArguments(${JSON.stringify(encodeArguments(args))})`;
    return `(${toPageFunction(script)}\n)(${
      arg === undefined ? "" : exposes ? `...${decoding}` : JSON.stringify(args[0])
    })`;
  }
  if (arg !== undefined || exposes) throw new TabspecError("only a function takes an argument");
  if (typeof script === "string") return script;
  return "content" in script ? script.content : decodeText(await readFile(scope, script.path, "read"));
}

export const ON_PAGE_OR_CONTEXT: Calls<OnTabOrContext> = {
  ...routing(scriptFunction, {
    read: (scope, url) => url instanceof ScriptFunction ? url : toRegExp(scope, url),
    identify: ({ own }) => `${own!.id}`,
    skipsRedirects: true,
    skipsServiceWorkers: true,
    keepsForbiddenHeaders: true,
    bypassesCache: true,
  }),
  routeFromHAR,
  ...EXPOSING,
  ...CLOCK,
  ...TIMEOUT_SETTERS,
  addInitScript: onTabOrContext({
    effect: "sets",
    needsAwait: "unlessLate",
    verb: "add the script",
    parameters: { script: initScript, arg: z.unknown().optional(), options: options({ exposeFunctions: flag }) },
    async run(scope, { script, arg, options }) {
      const wrapped = `(() => {\n${await sourceOf(scope, script, arg, options.exposeFunctions)}\n})()`;
      // Refuses what does not parse.
      toPageFunction(wrapped);
      const remove = await addInitScript(scope, wrapped);
      // Playwright opens a context's first page only when it is needed, and so after this.
      const { firstTab } = scope.context;
      if (!scope.tab && !firstTab.isUsed) await inEveryFrame({ ...scope, tab: firstTab }, wrapped).catch(() => {});
      return disposable(scope, remove);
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
  parameters: { options: options({ ...MEDIA, media: z.enum(["screen", "print"]).nullish() }) },
  run: (scope, { options: { timeout: _, timeoutMs: __, ...media } }) => emulate(scope, media),
});
