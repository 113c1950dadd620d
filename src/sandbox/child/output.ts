/** `display` and `console`, and the form in which a script's value leaves. */
import { indentedJson } from "../../base/json_depth.ts";
import { LIMITS } from "../../base/limits.ts";
import { encodeValue, OverLimitError, toBase64, UncarriableError } from "../../base/value_codec.ts";
import { send } from "./channel.ts";
import { receivers } from "./host.ts";
import { nodeBuiltin } from "./node_builtins.ts";
import { sendText } from "./texts.ts";

const { inspect } = Deno;
const { stringify } = JSON;
const INSPECT = { depth: 8, iterableLimit: 1000, strAbbreviateSize: LIMITS.displayTextChars };

function toText(value: unknown): string {
  if (typeof value === "string") return value;
  try {
    const json = encodeValue(value);
    return json.includes('{"$type":"') ? inspect(value, INSPECT) : indentedJson(JSON.parse(json));
  } catch {
    return inspect(value, INSPECT);
  }
}

export function display(...values: unknown[]): void {
  for (const value of values) {
    const isPlain = typeof value === "object" && value !== null && Object.hasOwn(value, "type") &&
      !receivers.has(value);
    const { type, data, mimeType, text } = (isPlain ? value : {}) as Record<string, unknown>;
    if (type === "image" && typeof mimeType === "string" && (typeof data === "string" || data instanceof Uint8Array)) {
      send({ type, data: typeof data === "string" ? data : toBase64(data), mimeType });
    } else {
      sendText(type === "text" && typeof text === "string" ? text : toText(value));
    }
  }
}

export function captureConsole(): void {
  const log = (...args: unknown[]) => {
    const isLoneText = args.length === 1 && typeof args[0] === "string";
    sendText(
      isLoneText ? args[0] as string : nodeBuiltin("node:util").formatWithOptions({ depth: 6 }, ...args),
    );
  };
  // The other methods print to standard output, which the host shows as well.
  Object.assign(console, { log, info: log, warn: log, error: log, debug: log });
}

/** As a string it would be cut without a word. */
function failIfOverLimit(error: unknown): void {
  if (error instanceof OverLimitError) {
    throw new Error(`Cannot return the script's value: ${error.message}\nNext: Return less`);
  }
}

/** A value that cannot be cloned falls back to JSON, then to a string. */
export function encodeResult(value: unknown): string {
  const refuseOurs = (part: object) => {
    if (receivers.has(part)) throw new UncarriableError();
    return undefined;
  };
  try {
    return encodeValue(value, refuseOurs, "it");
  } catch (error) {
    failIfOverLimit(error);
  }
  try {
    const json = stringify(value, (_, part) => receivers.has(part) ? String(part) : part);
    if (json !== undefined) return encodeValue(JSON.parse(json), undefined, "it");
  } catch (error) {
    failIfOverLimit(error);
  }
  return stringify(typeof value === "object" ? inspect(value, INSPECT) : String(value));
}
