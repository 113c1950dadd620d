/** Loads a spec's details. A page on disk may not fetch, so they come as scripts. */
import {
  type Chunk,
  CHUNK_CALLBACK,
  DATA_FOLDER,
  type ReportIndex,
  SCRIPT_POLICY,
  type SpecDetail,
  type SpecSummary,
} from "../model.ts";

interface UrlPolicy {
  createScriptURL(name: string): string;
}

const { trustedTypes } = globalThis as { trustedTypes?: { createPolicy(name: string, rules: UrlPolicy): UrlPolicy } };
const rules: UrlPolicy = { createScriptURL: (name) => `${DATA_FOLDER}/${encodeURIComponent(name)}` };
const policy = trustedTypes?.createPolicy(SCRIPT_POLICY, rules) ?? rules;

const delivered = new WeakMap<Element, unknown>();
Object.assign(globalThis, { [CHUNK_CALLBACK]: (content: unknown) => delivered.set(document.currentScript!, content) });

export async function loadDataFile<Content = string>(name: string): Promise<Content> {
  const script = document.createElement("script");
  script.src = policy.createScriptURL(name);
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  });
  script.remove();
  if (delivered.has(script)) return delivered.get(script) as Content;
  throw new Error(
    `${DATA_FOLDER}/${name} is missing or damaged. Keep that folder beside index.html, and unpack an archive before ` +
      "opening it. If the report was written again, reload this page.",
  );
}

export function detailLoader({ chunks, runs }: ReportIndex): (spec: SpecSummary) => Promise<SpecDetail> {
  // Only the latest is kept: neighbours in the list mostly share one.
  let latest: { name: string; chunk: Promise<Chunk> } | undefined;
  return async ({ id, chunk }) => {
    const name = chunks[chunk]!;
    if (latest?.name !== name) latest = { name, chunk: loadDataFile(name).then(JSON.parse) };
    const { specs, previews } = await latest.chunk.catch((error) => {
      latest = undefined;
      throw error;
    });
    const { records, difference } = specs.find((spec) => spec.id === id)!;
    const sides = records.flatMap((spec, i) => spec ? [{ spec, name: runs[i]!.name, previews: previews[i]! }] : []);
    return { id, sides, difference };
  };
}
