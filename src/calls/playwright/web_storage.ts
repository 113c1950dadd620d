/** `page.localStorage` and `page.sessionStorage`. */
import * as z from "zod";
import type { StorageArea, StorageCall } from "../../page/storage.ts";
import { type Calls, onTab } from "../core/call.ts";
import type { OnTab } from "../core/scope.ts";

function callsOn(area: StorageArea): Calls<OnTab> {
  const use = ({ tab, progress, frameId }: OnTab, call: StorageCall, name?: string, value?: string) =>
    tab.elements.inFrame(progress, frameId, "storage", area, call, name, value);
  const [name, reads, sets] = [
    z.string(),
    { effect: "reads", verb: `read ${area}` } as const,
    { effect: "sets", verb: `change ${area}` } as const,
  ];
  return {
    [`${area}.items`]: onTab({
      ...reads,
      run: async (scope) => Object.entries(await use(scope, "all") ?? {}).map(([name, value]) => ({ name, value })),
    }),
    [`${area}.getItem`]: onTab({
      ...reads,
      parameters: { name },
      run: (scope, { name }) => use(scope, "getItem", name),
    }),
    [`${area}.setItem`]: onTab({
      ...sets,
      parameters: { name, value: z.string() },
      run: async (scope, { name, value }) => void await use(scope, "setItem", name, value),
    }),
    [`${area}.removeItem`]: onTab({
      ...sets,
      parameters: { name },
      run: async (scope, { name }) => void await use(scope, "removeItem", name),
    }),
    [`${area}.clear`]: onTab({ ...sets, run: async (scope) => void await use(scope, "clear") }),
  };
}

export const WEB_STORAGE: Calls<OnTab> = { ...callsOn("localStorage"), ...callsOn("sessionStorage") };
