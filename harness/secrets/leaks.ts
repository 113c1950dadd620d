import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const PIECE = 10;

function* filesIn(folder) {
  for (const { name, isDirectory } of Deno.readDirSync(folder)) {
    if (isDirectory) yield* filesIn(join(folder, name));
    else yield join(folder, name);
  }
}

/** Every piece of `value` that would give it away, in each encoding. It shares no code with the product. */
function piecesOf(value) {
  const inBase64 = ["", "x", "xx"].flatMap((before) =>
    ["base64", "base64url"].map((alphabet) => Buffer.from(before + value).toString(alphabet).slice(4, -4))
  );
  const forms = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value), ...inBase64];
  return forms.flatMap((form) =>
    Array.from({ length: form.length - PIECE + 1 }, (_, at) => form.slice(at, at + PIECE))
  );
}

/** Page states are stored gzipped. */
function textOf(file) {
  const bytes = Deno.readFileSync(file);
  try {
    return gunzipSync(bytes).toString();
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

/** Scans `output` and every byte below `folders`. */
export function assertNoLeak(values, output, folders) {
  const files = folders.flatMap((folder) => [...filesIn(folder)]);
  assert(files.length > 0, "Nothing was written");
  const places = [["the output", output], ...files.map((file) => [file, textOf(file)])];
  for (const piece of values.flatMap(piecesOf)) {
    for (const [place, text] of places) {
      const at = text.indexOf(piece);
      assert(at < 0, `${JSON.stringify(piece)} is in ${place}: ${text.slice(Math.max(0, at - 200), at + 100)}`);
    }
  }
}
