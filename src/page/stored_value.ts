/** The form that a storage state gives to what JSON lacks. It is Playwright's, so that either tool reads the other's files. */
import { fromBase64, type Json, toBase64 } from "../base/value_codec.ts";

const VIEWS: Record<string, new (buffer: ArrayBuffer) => ArrayBufferView> = {
  ...{ i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array },
  ...{ i32: Int32Array, ui32: Uint32Array, f32: Float32Array, f64: Float64Array },
  ...{ bi64: BigInt64Array, bui64: BigUint64Array },
};
const CONSTANTS: Record<string, unknown> = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };

interface Tagged {
  v?: string;
  d?: string;
  bi?: string;
  r?: { p: string; f: string };
  ab?: { b: string };
  ta?: { b: string; k: string };
  e?: { n: string; m: string; s?: string };
  /** These three are how earlier versions wrote lists and objects. */
  a?: unknown[];
  o?: { k: string; v: unknown }[];
  id?: number;
  ref?: number;
}

/** @returns Whether it is JSON as it stands, and its tagged form. @param onLoss Hears of what has no such form. */
export function tagValue(root: unknown, onLoss: (kind: string) => void): { isJson: boolean; tagged: Json } {
  const ids = new Map<unknown, number>();
  let isJson = true;
  const beyondJson = (tagged: Json) => (isJson = false, tagged);
  const tag = (value: unknown): Json => {
    if (value === null) return { v: "null" };
    const constant = Object.keys(CONSTANTS).find((name) => Object.is(CONSTANTS[name], value));
    if (constant) return beyondJson({ v: constant });
    if (typeof value === "bigint") return beyondJson({ bi: `${value}` });
    if (typeof value !== "object") return value as Json;
    if (value instanceof Date) return beyondJson({ d: value.toJSON() });
    if (value instanceof RegExp) return beyondJson({ r: { p: value.source, f: value.flags } });
    if (value instanceof ArrayBuffer) return beyondJson({ ab: { b: toBase64(new Uint8Array(value)) } });
    const k = Object.keys(VIEWS).find((key) => value instanceof VIEWS[key]!);
    if (k) {
      const { buffer, byteOffset, byteLength } = value as ArrayBufferView;
      return beyondJson({ ta: { b: toBase64(new Uint8Array(buffer, byteOffset, byteLength)), k } });
    }
    if (ids.has(value)) return beyondJson({ ref: ids.get(value)! });
    if (value instanceof Error) return beyondJson({ e: { n: value.name, m: value.message, s: value.stack ?? "" } });
    ids.set(value, ids.size + 1);
    if (Array.isArray(value)) return ["a", ...Array.from(value, tag)];
    if (value instanceof Map) return beyondJson(["m", ...[...value].flat().map(tag)]);
    if (value instanceof Set) return beyondJson(["s", ...[...value].map(tag)]);
    if (value.constructor !== Object) onLoss(beyondJson(value.constructor.name) as string);
    return ["o", ...Object.entries(value).flat().map(tag)];
  };
  const tagged = tag(root);
  return { isJson, tagged };
}

function untagContainer([kind, ...parts]: unknown[], known: Map<number, unknown>, id = known.size + 1): unknown {
  const whole = kind === "a" ? [] : kind === "m" ? new Map() : kind === "s" ? new Set() : {};
  known.set(id, whole);
  const items = parts.map((part) => untagValue(part, known));
  const pairs = items.flatMap((item, i) => i % 2 ? [[items[i - 1], item]] : []);
  if (whole instanceof Set) items.forEach((item) => whole.add(item));
  else if (whole instanceof Map) pairs.forEach(([key, value]) => whole.set(key, value));
  else Object.assign(whole, kind === "a" ? items : Object.fromEntries(pairs));
  return whole;
}

export function untagValue(given: unknown, known = new Map<number, unknown>()): unknown {
  if (typeof given !== "object" || given === null) return given;
  if (Array.isArray(given)) return untagContainer(given, known);
  const { v, d, bi, r, ab, ta, e, a, o, id, ref } = given as Tagged;
  if (v !== undefined) return CONSTANTS[v];
  if (d !== undefined) return new Date(d ?? NaN);
  if (bi !== undefined) return BigInt(bi);
  if (r) return new RegExp(r.p, r.f);
  if (ab) return fromBase64(ab.b).buffer;
  if (ta) return new VIEWS[ta.k]!(fromBase64(ta.b).buffer);
  if (e) return Object.assign(new Error(e.m), { name: e.n, stack: e.s });
  if (ref !== undefined) return known.get(ref);
  if (a || o) return untagContainer(a ? ["a", ...a] : ["o", ...o!.flatMap(({ k, v }) => [k, v])], known, id);
  throw new Error(`a value of the kind "${Object.keys(given)[0]}" cannot be restored`);
}
