/** Code that a script has run in each new document, before the page's own. */
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import type { Context } from "../../browser/context.ts";
import { ScriptFunction, toPageFunction } from "../../tab/page_function.ts";
import { type Calls, onTab, onTabOrContext } from "../core/call.ts";
import type { OnTab, OnTabOrContext } from "../core/scope.ts";
import { addInitScript as install } from "../playwright/all_frames.ts";
import { initScript, sourceOf } from "../playwright/surroundings.ts";

interface Added {
  id: string;
  source: string;
  /** Absent once it has been removed. */
  remove?(): Promise<unknown>;
}

const byContext = new WeakMap<Context, Added[]>();

function addedTo({ context }: OnTabOrContext): Added[] {
  if (!byContext.has(context)) byContext.set(context, []);
  return byContext.get(context)!;
}

export const addInitScript = onTabOrContext({
  effect: "sets",
  needsAwait: "unlessLate",
  verb: "add the script",
  parameters: { script: initScript, "...args": z.array(z.json()) },
  async run(scope, { script, args }) {
    const source = script instanceof ScriptFunction
      ? `(${toPageFunction(script)}\n)(...${JSON.stringify(args)})`
      : await sourceOf(scope, script, args[0]);
    const wrapped = `(() => {\n${source}\n})()`;
    // Refuses what does not parse.
    toPageFunction(wrapped);
    const remove = await install(scope, wrapped);
    const id = `${addedTo(scope).length + 1}`;
    addedTo(scope).push({ id, source, remove });
    return { id, identifier: id };
  },
});

const removeInitScript = onTab({
  effect: "sets",
  verb: "remove the script",
  parameters: { id: z.string() },
  async run(scope, { id }) {
    const added = addedTo(scope).find((each) => each.id === id);
    if (!added?.remove) {
      throw new TabspecError("there is no such script", { next: "await tab.initScripts() lists them" });
    }
    await added.remove();
    delete added.remove;
  },
});

export const INIT_SCRIPT_CALLS: Calls<OnTab> = {
  addInitScript,
  evaluateOnNewDocument: addInitScript,
  removeInitScript,
  removeScriptToEvaluateOnNewDocument: removeInitScript,
  initScripts: onTab({
    effect: "reads",
    verb: "list the scripts",
    run: (scope) => addedTo(scope).filter(({ remove }) => remove).map(({ id, source }) => ({ id, source })),
  }),
};
