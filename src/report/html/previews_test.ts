import assert from "node:assert/strict";
import { dirname } from "node:path";
import { temporaryFolder } from "../../../scripts/temporary_folder.js";
import { identify } from "../../base/digest.ts";
import { blobPath } from "../../evidence/run_folder.ts";
import { responseRecord, specRecord } from "../../evidence/testing.ts";
import { Previewer } from "./previews.ts";

const bytesOf = (content) => typeof content === "string" ? new TextEncoder().encode(content) : new Uint8Array(content);

/** The preview of a response that claims to be a PNG. @param stored What the run folder has for it, or null. */
async function previewOf(content, stored = content) {
  using folder = temporaryFolder();
  const body = identify(bytesOf(content));
  const path = blobPath(folder.root, body.digest);
  Deno.mkdirSync(dirname(path), { recursive: true });
  if (stored !== null) Deno.writeFileSync(path, bytesOf(stored));
  const previewer = new Previewer(
    folder.root,
    (_, extension) => Promise.resolve(`picture.${extension}`),
    (text) => Promise.resolve(`${text.length} characters`),
  );
  const responses = [responseRecord("http://shop.test/", { body, headers: { "content-type": "image/png" } })];
  const preview = (await previewer.previewsOf(specRecord("a.ts", { responses })))[body.digest];
  assert.equal(previewer.damaged.size, Number(preview.kind === "unavailable"));
  return preview;
}

Deno.test("a body is a picture only by its first bytes, and SVG stays text", async () => {
  assert.deepEqual(await previewOf([0xff, 0xd8, 0xff, 0]), { kind: "image", url: "picture.jpg" });
  assert.deepEqual(await previewOf("<svg/>"), { kind: "text", text: "<svg/>", isCut: false });
  assert.deepEqual(await previewOf([0, 0xff]), { kind: "binary", hex: "00ff", isCut: false });
});

Deno.test("a body stays as it was written, and a long one is cut and can be loaded whole", async () => {
  const json = `{"a":1.50,"2":"b"}`;
  assert.deepEqual(await previewOf(json), { kind: "text", text: json, isCut: false });
  assert.equal((await previewOf("{not JSON}")).text, "{not JSON}");
  const { text, isCut, whole } = await previewOf("a".repeat(20_000));
  assert.deepEqual([text.length, isCut, whole], [16_384, true, "20000 characters"]);
});

Deno.test("a blob that is missing or altered is not shown", async () => {
  assert.deepEqual(await previewOf("abc", "abd"), {
    kind: "unavailable",
    reason: "Blob ba7816bf8f01 does not match its digest.",
  });
  assert.equal((await previewOf("abc", null)).reason, "Blob ba7816bf8f01 is missing from the run folder.");
});
