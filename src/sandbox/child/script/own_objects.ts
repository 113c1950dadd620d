/** The objects that a script builds from facts, by the sort under which the host hands them. */
import { receivers } from "../host.ts";
import type { Members, Method, ScriptObjects } from "../objects.ts";
import { closedObject } from "../unknown_member.ts";

export const OWN_OBJECTS: Record<string, (objects: ScriptObjects, facts: never) => unknown> = {
  value: (objects, { id, tab, preview }: { id: number; tab: number; preview: string }) =>
    objects.make({ kind: "value", id, tab, dialect: "script" }, { asElement: () => null, toString: () => preview }),
  chooser(objects, { element, isMultiple, page }: Members & { element: object }) {
    const answer = (how: string, args: unknown[]) =>
      objects.host.call(receivers.get(element)!, `internal.${how}`, args, undefined, { name: `fileChooser.${how}` });
    const accept: Method = (...files) => answer("accept", files);
    return closedObject("fileChooser", {
      ...{ element: () => element, isMultiple: () => isMultiple, page: () => page },
      accept,
      setFiles: accept,
      cancel: () => answer("cancel", ["cancel"]),
    });
  },
};
