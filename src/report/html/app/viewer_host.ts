/** Page states in a report on disk: their data comes as scripts, and their frames inherit the report's policy. */
import { blobFileName, FRAME_POLICY, type ReportIndex } from "../model.ts";
import type { ViewerHost } from "../states/host.ts";
import type { Namer } from "../states/picker.ts";
import { emptyPage } from "../states/rebuild.ts";
import { loadDataFile } from "./chunks.ts";

interface HtmlPolicy {
  createHTML(compatMode: string): string;
}

export function viewerHost({ picker }: ReportIndex): ViewerHost {
  const { trustedTypes } = globalThis as {
    trustedTypes?: { createPolicy(name: string, rules: HtmlPolicy): HtmlPolicy };
  };
  const rules: HtmlPolicy = { createHTML: emptyPage };
  const policy = trustedTypes?.createPolicy(FRAME_POLICY, rules) ?? rules;
  let namer: Promise<Namer> | undefined;
  return {
    loadBlob: (digest) => loadDataFile(blobFileName(digest)),
    loadNamer: () => namer ??= loadDataFile<Namer>(picker!),
    emptyPage: (compatMode) => policy.createHTML(compatMode),
  };
}
