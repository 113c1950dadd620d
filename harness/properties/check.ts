import fc from "fast-check";

/** Seeded and quick. PROPERTY_SEED and PROPERTY_FACTOR (times as many cases) search further. */
export function check(numRuns, ...property) {
  return fc.assert(
    fc.asyncProperty(...property.slice(0, -1), async (...given) => void await property.at(-1)(...given)),
    {
      seed: Number(Deno.env.get("PROPERTY_SEED") ?? 1),
      numRuns: numRuns * Number(Deno.env.get("PROPERTY_FACTOR") ?? 1),
      includeErrorInReport: true,
    },
  );
}

function placesIn(value, path = []) {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return entries.flatMap(([key, part]) => [[...path, key], ...placesIn(part, [...path, key])]);
}

/** `document` with one part replaced or taken out. Half of the replacements keep the type, and so pass a schema. */
export function damaged(document) {
  const odd = fc.constantFrom(undefined, null, [], {}, { $type: "blob" }, { $type: "bigint", value: "x" }, {
    toString: 1,
  });
  const alike = { string: fc.oneof(fc.string(), fc.constantFrom("(", "http://[", "\ud800")), number: fc.nat(700) };
  return fc.constantFrom(...placesIn(document)).chain((path) => {
    const was = path.reduce((part, key) => part[key], document);
    return fc.oneof(alike[typeof was] ?? odd, fc.oneof(odd, fc.jsonValue({ maxDepth: 1 }))).map((now) => {
      const copy = structuredClone(document);
      path.slice(0, -1).reduce((part, key) => part[key], copy)[path.at(-1)] = now;
      return {
        place: path.join("."),
        now,
        text: JSON.stringify(copy),
        [fc.toStringMethod]: () => `${path.join(".")} = ${fc.stringify(now)}`,
      };
    });
  });
}
