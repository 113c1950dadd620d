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
    const id = ids.set(value, ids.size + 1).size;
    if (Array.isArray(value)) return { a: Array.from(value, tag), id };
    if (value.constructor !== Object) onLoss(beyondJson(value.constructor.name) as string);
    return { o: Object.entries(value).map(([k, v]) => ({ k, v: tag(v) })), id };
  };
  const tagged = tag(root);
  return { isJson, tagged };
}

export function untagValue(given: unknown, known = new Map<number | undefined, unknown>()): unknown {
  if (typeof given !== "object" || given === null) return given;
  const { v, d, bi, r, ab, ta, a, o, id, ref } = given as Tagged;
  if (v !== undefined) return CONSTANTS[v];
  if (d !== undefined) return new Date(d ?? NaN);
  if (bi !== undefined) return BigInt(bi);
  if (r) return new RegExp(r.p, r.f);
  if (ab) return fromBase64(ab.b).buffer;
  if (ta) return new VIEWS[ta.k]!(fromBase64(ta.b).buffer);
  if (ref !== undefined) return known.get(ref);
  if (!a && !o) throw new Error(`a value of the kind "${Object.keys(given)[0]}" cannot be restored`);
  const whole = a ? [] : {};
  known.set(id, whole);
  const parts = a?.map((v, k) => ({ k, v })) ?? o!;
  return Object.assign(whole, Object.fromEntries(parts.map(({ k, v }) => [k, untagValue(v, known)])));
}
