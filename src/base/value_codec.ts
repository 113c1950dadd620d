/**
 * JSON for values that JSON lacks, as `{ "$type": …, "value": … }`.
 *
 * This also runs in pages and scripts that replace built-ins. So it takes what it needs when it loads, and loops by index.
 */
import { describeBytes, LIMITS } from "./limits.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

const { apply, defineProperty, getPrototypeOf } = Reflect;
const { keys, is } = Object;
const { isArray } = Array;
const { parse, stringify } = JSON;
const { isView } = ArrayBuffer;
const { fromCharCode } = String;
const Native = { BigInt, Date, Error, Map, Number, RegExp, Set, Uint8Array, URL, atob, btoa };
const TYPED_ARRAYS = {
  __proto__: null,
  ...{ Int8Array, Uint8ClampedArray, Int16Array, Uint16Array, Int32Array, Uint32Array },
  ...{ Float32Array, Float64Array, BigInt64Array, BigUint64Array },
} as unknown as Record<string, (new (items: unknown) => unknown) | undefined>;
const methods = {
  tag: Object.prototype.toString,
  time: Date.prototype.getTime,
  iso: Date.prototype.toISOString,
  eachEntry: Map.prototype.forEach,
  eachMember: Set.prototype.forEach,
  setEntry: Map.prototype.set,
  addMember: Set.prototype.add,
  charCode: String.prototype.charCodeAt,
};

/** A value, or a part of one, that cannot be carried. */
export class UncarriableError extends Error {
  override name = "UncarriableError";
}

/** A value that is too large or too deep. */
export class OverLimitError extends UncarriableError {}

const SIZE_LIMIT = describeBytes(LIMITS.messageBytes);

/** Lets a caller carry its own kinds of object. It may throw {@link UncarriableError}. */
export type Encoder = (value: object, place: () => string) => { type: string; value: unknown } | undefined;
export type Decoder = (type: string, value: unknown) => unknown;

/**
 * - `plain`: a URL becomes its text and a typed array a list. A cycle is refused.
 * - `cyclic`: the same, but a cycle is kept.
 * - `exact`: those stay what they are, and an error keeps its stack. A symbol becomes undefined, and `toJSON` counts
 *   only for an object without fields.
 */
export type Fidelity = "plain" | "cyclic" | "exact";

export function toBase64(bytes: Uint8Array): string {
  if (bytes.toBase64) return bytes.toBase64();
  let binary = "";
  for (let i = 0; i < bytes.length; i++) binary += fromCharCode(bytes[i]!);
  return apply(Native.btoa, undefined, [binary]);
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  if (Native.Uint8Array.fromBase64) return Native.Uint8Array.fromBase64(text);
  const binary: string = apply(Native.atob, undefined, [text]);
  const bytes = new Native.Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = apply(methods.charCode, binary, [i]);
  return bytes;
}

/**
 * Writes `root` as JSON text.
 *
 * @throws {UncarriableError} For a function, a symbol or a cycle, whose place the message names, or past a limit.
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * assert.equal(encodeValue([NaN]), '[{"$type":"number","value":"NaN"}]');
 * assert.deepEqual(decodeValue(encodeValue({ when: new Date(0) })), { when: new Date(0) });
 * ```
 */
export function encodeValue(root: unknown, encoder?: Encoder, rootName = "value", fidelity?: Fidelity): string {
  const isExact = fidelity === "exact";
  const ancestors: unknown[] = [];
  /** By depth, whether something inside that ancestor leads back to it. */
  const isLoop: boolean[] = [];
  const path: (string | number)[] = [];
  let depth = 0;
  /** Never more than the JSON will have, and known before any of it is joined or sent. */
  let size = 0;

  const place = () => {
    let text = rootName;
    for (let i = 0; i < depth && i < 12; i++) text += typeof path[i] === "number" ? `[${path[i]}]` : `.${path[i]}`;
    return text;
  };
  const tagged = (type: string, json: string) => `{"$type":"${type}","value":${json}}`;
  const grow = (chars: number) => {
    if ((size += chars) > LIMITS.messageBytes) {
      throw new OverLimitError(`${rootName} is over the limit of ${SIZE_LIMIT}`);
    }
  };
  const bytes = (content: Uint8Array) => {
    grow(content.length * 4 / 3);
    return tagged("bytes", `"${toBase64(content)}"`);
  };
  const child = (parent: unknown, key: string | number, value: unknown) => {
    if (depth >= LIMITS.valueDepth) throw new OverLimitError(`${rootName} is nested over ${depth} levels deep`);
    grow(typeof key === "string" ? key.length + 2 : 2);
    ancestors[depth] = parent;
    path[depth++] = key;
    const json = write(value);
    depth--;
    return json;
  };
  const list = (parent: unknown, items: ArrayLike<unknown>) => {
    let json = "[";
    for (let i = 0; i < items.length; i++) json += (i ? "," : "") + child(parent, i, items[i]);
    return json + "]";
  };
  const collect = (collection: object, each: typeof methods.eachEntry | typeof methods.eachMember) => {
    const items: unknown[] = [];
    const add = (value: unknown, key: unknown) =>
      items[items.length] = each === methods.eachEntry ? [key, value] : value;
    apply(each, collection, [add]);
    return list(collection, items);
  };

  function writeFields(object: Record<string, unknown>): string {
    const names = keys(object);
    let clashes = false;
    for (let i = 0; i < names.length; i++) clashes ||= names[i] === "$type";
    let json = "";
    for (let i = 0; i < names.length; i++) {
      const name = stringify(names[i]);
      const field = object[names[i]!];
      const value = isExact && names[i] === "toJSON" && typeof field === "function"
        ? "{}"
        : child(object, names[i]!, field);
      json += (i ? "," : "") + (clashes ? `[${name},${value}]` : `${name}:${value}`);
    }
    return clashes ? tagged("object", `[${json}]`) : `{${json}}`;
  }

  function writeLooping(object: object): string {
    for (let i = 0; i < depth; i++) {
      if (ancestors[i] !== object) continue;
      if (!isExact && fidelity !== "cyclic") throw new UncarriableError(`${place()} is a cycle`);
      isLoop[i] = true;
      return tagged("back", `${i}`);
    }
    isLoop[depth] = false;
    const json = writeObject(object);
    return isLoop[depth] ? tagged("loop", `[${depth},${json}]`) : json;
  }

  /** A class's own toJSON counts, as with DOMRect and URL. One that was added to every object does not. */
  function standInFor(object: object): unknown {
    const { toJSON } = object as { toJSON?: unknown };
    const isOwnKind = typeof toJSON === "function" && toJSON !== ({} as { toJSON?: unknown }).toJSON;
    return isOwnKind && getPrototypeOf(object) ? apply(toJSON, object, []) : object;
  }

  function exactStandInFor(object: object): unknown {
    try {
      return keys(object).length ? object : standInFor(object);
    } catch {
      return object;
    }
  }

  function writeObject(object: object): string {
    const special = encoder?.(object, place);
    if (special) return tagged(special.type, write(special.value));
    if (typeof object === "function") throw new UncarriableError(`${place()} is a function`);
    if (isArray(object)) return list(object, object);

    const tag: string = apply(methods.tag, object, []);
    if (isExact && tag === "[object URL]") return tagged("URL", write((object as URL).href));
    switch (tag) {
      case "[object Date]":
        return tagged(
          "Date",
          is(apply(methods.time, object, []), NaN) ? "null" : `"${apply(methods.iso, object, [])}"`,
        );
      case "[object RegExp]":
        return tagged("RegExp", write({ source: (object as RegExp).source, flags: (object as RegExp).flags }));
      case "[object Map]":
        return tagged("Map", collect(object, methods.eachEntry));
      case "[object Set]":
        return tagged("Set", collect(object, methods.eachMember));
      case "[object Error]":
      case "[object DOMException]": {
        const { name, message, stack } = object as Error;
        return tagged("Error", write({ name: `${name}`, message: `${message}`, ...isExact && stack && { stack } }));
      }
      case "[object ArrayBuffer]":
        return bytes(new Native.Uint8Array(object as ArrayBuffer));
      case "[object Uint8Array]":
      case "[object DataView]": {
        const { buffer, byteOffset, byteLength } = object as DataView;
        return bytes(new Native.Uint8Array(buffer, byteOffset, byteLength));
      }
      case "[object Promise]":
        throw new UncarriableError(`${place()} is a promise that was not awaited`);
    }
    if (isView(object)) {
      const [name, items] = [(object as Float64Array)[Symbol.toStringTag], list(object, object as Float64Array)];
      return isExact && TYPED_ARRAYS[name] ? tagged("typed", `["${name}",${items}]`) : items;
    }
    const plain = isExact ? exactStandInFor(object) : standInFor(object);
    return plain === object ? writeFields(object as Record<string, unknown>) : child(object, "toJSON()", plain);
  }

  function write(value: unknown): string {
    switch (typeof value) {
      case "undefined":
        return tagged("undefined", "null");
      case "string":
        grow(value.length);
        return stringify(value);
      case "boolean":
        return stringify(value);
      case "number":
        return is(value, -0)
          ? tagged("number", '"-0"')
          : value - value === 0
          ? `${value}`
          : tagged("number", `"${value}"`);
      case "bigint":
        return tagged("bigint", `"${value}"`);
      case "symbol":
        if (isExact) return write(undefined);
        throw new UncarriableError(`${place()} is a symbol`);
      default:
        return value === null ? "null" : writeLooping(value as object);
    }
  }

  return write(root);
}

/** The stored form of `value`, as data rather than text. */
export function toStored(value: unknown, encoder?: Encoder, fidelity?: Fidelity): Json {
  return parse(encodeValue(value, encoder, undefined, fidelity));
}

export function decodeValue(json: string, decoder?: Decoder): unknown {
  return fromStored(parse(json), decoder);
}

/** The value behind a stored form. */
export function fromStored(stored: unknown, decoder?: Decoder): unknown {
  return revive(stored, decoder, [], 0);
}

/** @param loops The objects that something inside leads back to. @param loop Its own place among those. */
function revive(
  stored: unknown,
  decoder: Decoder | undefined,
  loops: unknown[],
  depth: number,
  loop?: number,
): unknown {
  if (stored === null || typeof stored !== "object") return stored;
  if (depth > 4 * LIMITS.valueDepth) throw new UncarriableError("a value is nested too deeply");
  const read = (part: unknown, as?: number) => revive(part, decoder, loops, depth + 1, as);
  const begin = <T>(empty: T): T => loop === undefined ? empty : loops[loop] = empty;
  // Assignment would run setters, such as that of `__proto__`.
  const define = (object: object, key: string, value: unknown) =>
    defineProperty(object, key, { value, writable: true, enumerable: true, configurable: true });

  if (isArray(stored)) {
    const items = begin<unknown[]>([]);
    for (let i = 0; i < stored.length; i++) items[i] = read(stored[i]);
    return items;
  }
  const fields = stored as Record<string, unknown>;
  if (typeof fields.$type !== "string") {
    const object = begin({});
    const names = keys(fields);
    for (let i = 0; i < names.length; i++) define(object, names[i]!, read(fields[names[i]!]));
    return object;
  }
  if (fields.$type === "loop") return read((fields.value as unknown[])[1], +(fields.value as number[])[0]!);
  if (fields.$type === "back") return loops[+(fields.value as number)];

  const { $type: type } = fields;
  const whole = begin(type === "Map" ? new Native.Map() : type === "Set" ? new Native.Set() : {});
  const value = read(fields.value);
  const fill = (add: (item: unknown[]) => void) => {
    for (let i = 0; i < (value as unknown[]).length; i++) add((value as unknown[][])[i]!);
    return whole;
  };
  switch (type) {
    case "undefined":
      return undefined;
    case "number":
      return Native.Number(value);
    case "bigint":
      return Native.BigInt(value as string);
    case "Date":
      return new Native.Date((value as string | null) ?? NaN);
    case "RegExp":
      return new Native.RegExp((value as RegExp).source, (value as RegExp).flags);
    case "bytes":
      return fromBase64(value as string);
    case "URL":
      return new Native.URL(value as string);
    case "typed":
      return new TYPED_ARRAYS[(value as string[])[0]!]!((value as unknown[])[1]);
    case "Map":
      return fill((entry) => apply(methods.setEntry, whole, entry));
    case "Set":
      return fill((member) => apply(methods.addMember, whole, [member]));
    case "object":
      return fill((entry) => define(whole, entry[0] as string, entry[1]));
    case "Error": {
      const { name, message, stack } = value as Error;
      const error = new Native.Error(message);
      defineProperty(error, "name", { value: name, writable: true, configurable: true });
      if (stack) defineProperty(error, "stack", { value: stack, writable: true, configurable: true });
      return error;
    }
    default:
      if (!decoder) throw new UncarriableError(`a ${type} cannot be used here`);
      return decoder(type, value);
  }
}
