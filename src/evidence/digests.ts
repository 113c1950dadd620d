/** The digests of a spec and of a run. docs/reference/evidence.md says how to recompute them. */
import { canonicalText } from "../base/canonical_json.ts";
import { identify } from "../base/digest.ts";
import { Canonicalizer, type ReadBlob } from "./canonical.ts";
import { inputFiles, recordedDigest } from "./file_evidence.ts";
import type { Digests, SpecRecord } from "./record.ts";

/** SHA-256 of the RFC 8785 form. */
export function digestOfJson(value: unknown): string {
  return identify(new TextEncoder().encode(canonicalText(value))).digest;
}

function sorted<T>(items: T[]): T[] {
  return items.map((item) => ({ item, text: canonicalText(item) })).sort((a, b) => a.text < b.text ? -1 : 1).map((
    { item },
  ) => item);
}

/** The three documents that are hashed. */
export async function digestedForms(spec: SpecRecord, readBlob: ReadBlob): Promise<Record<keyof Digests, unknown>> {
  const canonicalizer = new Canonicalizer(spec, readBlob);
  const files = inputFiles(spec).map((file) => ({
    use: file.use,
    path: file.path,
    digest: recordedDigest(file) ?? null,
  }));
  return {
    inputs: { files: sorted(files), params: spec.context.params, settings: spec.context.settings },
    steps: await canonicalizer.steps(),
    network: sorted((await canonicalizer.counted()).map(({ exchange }) => exchange)),
  };
}

export async function digestSpec(spec: SpecRecord, readBlob: ReadBlob): Promise<Digests> {
  const { inputs, steps, network } = await digestedForms(spec, readBlob);
  return { inputs: digestOfJson(inputs), steps: digestOfJson(steps), network: digestOfJson(network) };
}

export function digestRun(specs: readonly Pick<SpecRecord, "id" | "digests">[]): string {
  return digestOfJson(specs.map(({ id, digests }) => ({ id, ...digests })).sort((a, b) => a.id < b.id ? -1 : 1));
}
