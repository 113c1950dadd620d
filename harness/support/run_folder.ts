import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { sealed } from "../../src/evidence/seal.ts";

export function digestOf(content) {
  return `sha256:${createHash("sha256").update(content).digest("hex")}`;
}

export function readRunFolder(folder) {
  const record = JSON.parse(Deno.readTextFileSync(join(folder, "run.json")));
  const ids = record.specs.map(({ id }) => id);
  /** The bytes behind a body, a screenshot or a download. */
  const blob = (content) => {
    assert(content?.digest, `Expected stored content, got ${JSON.stringify(content)}`);
    return Deno.readFileSync(join(folder, "blobs", content.digest.slice("sha256:".length)));
  };
  return {
    record,
    ids,
    blob,
    blobText: (content) => new TextDecoder().decode(blob(content)),
    /** The record of `specs/<name>.spec.ts`, or of the spec with this id. */
    spec(name) {
      const found = record.specs.find(({ id }) => id === name || id === `specs/${name}.spec.ts`);
      assert(found, `No spec ${name} among ${ids.join(", ")}`);
      return found;
    },
  };
}

/** An edited record, as a run that was like this would have sealed it. */
export function resealed(record) {
  return sealed(record, record.seal.files);
}

/** The one recorded response whose URL ends with `suffix`, preflights aside. */
export function responseTo(spec, suffix) {
  const found = spec.responses.filter(({ url, type }) => url.endsWith(suffix) && type !== "preflight");
  assert.equal(found.length, 1, `Expected one ${suffix} among:\n${spec.responses.map(({ url }) => url).join("\n")}`);
  return found[0];
}

/** The first step that made this call. */
export function stepOf(spec, call) {
  const found = spec.steps.find((step) => step.call === call);
  assert(found, `No ${call} among ${spec.steps.map((step) => step.call).join(", ")}`);
  return found;
}
