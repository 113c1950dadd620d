import type { CDPSession, Protocol } from "puppeteer-core";
import { EVALUATE_GLOBAL } from "../../page/protocol.ts";
import type { PageValue } from "../../tab/control.ts";

function withGapBefore(
  { name, value }: Protocol.Runtime.PropertyPreview,
  i: number,
  all: { name: string }[],
): unknown[] {
  const gap = +name - (i ? +all[i - 1]!.name + 1 : 0);
  return gap > 0 ? [gap > 1 ? `empty x ${gap}` : "empty", value] : [value];
}

/** As a console shows it. */
function previewOf({ type, subtype, value, description, preview }: Protocol.Runtime.RemoteObject): string {
  if (subtype === "node") return "JSHandle@node";
  if (preview && subtype === "array") return `[${preview.properties.flatMap(withGapBefore).join(", ")}]`;
  if (preview && description === "Object") {
    return `{${preview.properties.map(({ name, value }) => `${name}: ${value}`).join(", ")}}`;
  }
  return description ?? (type === "undefined" ? type : String(value));
}

/** @param executionContextId Needed only for a value that is no object. */
export function toPageValue(
  session: CDPSession,
  frameId: string,
  remote: Protocol.Runtime.RemoteObject,
  executionContextId?: number,
): PageValue {
  const { objectId, value, unserializableValue } = remote;
  return {
    frameId,
    preview: previewOf(remote),
    isNode: remote.subtype === "node",
    hold: (key) =>
      session.send("Runtime.callFunctionOn", {
        ...objectId ? { objectId } : { executionContextId },
        functionDeclaration: `(key, value) => ${EVALUATE_GLOBAL}.hold(key, value)`,
        arguments: [{ value: key }, objectId ? { objectId } : { value, unserializableValue }],
      }),
  };
}
