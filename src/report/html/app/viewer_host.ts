/** Page states in a report on disk: their data comes as scripts, and their frames inherit the report's policy. */
import { blobFileName, FRAME_POLICY, ICON_POLICY, type ReportIndex } from "../model.ts";
import type { ViewerHost } from "../states/host.ts";
import type { Namer } from "../states/picker.ts";
import { emptyPage } from "../states/rebuild.ts";
import { loadDataFile } from "./chunks.ts";

interface HtmlPolicy {
  createHTML(input: string): string;
}

export function viewerHost({ picker }: ReportIndex): ViewerHost {
  const { trustedTypes } = globalThis as {
    trustedTypes?: { createPolicy(name: string, rules: HtmlPolicy): HtmlPolicy };
  };
  const policyOf = (name: string, createHTML: HtmlPolicy["createHTML"]) =>
    trustedTypes?.createPolicy(name, { createHTML }) ?? { createHTML };
  const [pages, icons] = [policyOf(FRAME_POLICY, emptyPage), policyOf(ICON_POLICY, (text) => text)];
  let namer: Promise<Namer> | undefined;
  return {
    loadBlob: (digest) => loadDataFile(blobFileName(digest)),
    loadNamer: () => namer ??= loadDataFile<Namer>(picker!),
    emptyPage: (compatMode) => pages.createHTML(compatMode),
    parseSvg: (text, parser) => parser.parseFromString(icons.createHTML(text), "image/svg+xml"),
  };
}
