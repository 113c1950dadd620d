/** The objects that a script builds from facts, by the sort under which the host hands them. */
import type { Members, Method, ScriptObjects } from "../objects.ts";
import { closedObject } from "../unknown_member.ts";

export const OWN_OBJECTS: Record<string, (objects: ScriptObjects, facts: never) => unknown> = {
  value: (objects, { id, tab, preview }: { id: number; tab: number; preview: string }) =>
    objects.make({ kind: "value", id, tab, dialect: "script" }, { asElement: () => null, toString: () => preview }),
  chooser(_, { element, isMultiple, page }: Members & { element: Record<string, Method> }) {
    const accept: Method = (...files) => element.uploadFile!(...files);
    return closedObject("fileChooser", {
      ...{ element: () => element, isMultiple: () => isMultiple, page: () => page },
      accept,
      setFiles: accept,
      cancel: () => element.dispatchEvent!("cancel"),
    });
  },
};
