import { Progress } from "../base/progress.ts";
import type { Bundle } from "../bundle/mod.ts";
import type { Settings } from "../config/settings.ts";
import type { Recorder } from "../evidence/recorder.ts";

/** Fetching a package for the first time is not the spec's time. */
const BUNDLE_TIMEOUT_MS = 120_000;

export async function bundleFor(
  id: string,
  bytes: Uint8Array,
  { workspace, permissions }: Settings,
  signal: AbortSignal,
  { keepsVariables = false } = {},
): Promise<Bundle> {
  const { bundleSpec } = await import("../bundle/mod.ts");
  using progress = new Progress(signal, BUNDLE_TIMEOUT_MS);
  return await bundleSpec({ name: id, bytes }, {
    workspace,
    importHosts: permissions.import ?? [],
    signal: progress.signal,
    keepsVariables,
  });
}

/** Notes a spec's own file and its imports in its record. */
export function noteFiles(recorder: Recorder, { bytes, bundle }: { bytes: Uint8Array; bundle: Bundle }): void {
  recorder.noteSource(bytes);
  recorder.sourceOf = (file) => bundle.sourceOf(file);
  for (const file of bundle.files.slice(1)) recorder.noteFileRecord("import", file);
}
