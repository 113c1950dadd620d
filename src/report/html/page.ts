/** `index.html`. Nothing recorded goes into its markup, only into one block of JSON. */
import { createHash } from "node:crypto";
import { assetStyle, assetText } from "../../base/assets.ts";
import { FRAME_POLICY, ICON_POLICY, INDEX_ELEMENT, type ReportIndex, SCRIPT_POLICY } from "./model.ts";

/** By this we know a page that we may replace. */
export const PAGE_START = '<!doctype html>\n<html lang="en" data-generator="tabspec report">';

export function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

export async function reportPage(index: ReportIndex): Promise<string> {
  const [script, style] = [assetText("report_app.js"), await assetStyle("report_style.js")];
  const policy = [
    "default-src 'none'",
    // Only our script runs, and the chunks that it loads.
    `script-src ${hashSource(script)} 'strict-dynamic'`,
    // A state's frame inherits this policy, and has the recorded page's styles and fonts.
    ...index.picker ? ["style-src 'unsafe-inline' data:", "font-src data:"] : [`style-src ${hashSource(style)}`],
    // Browsers disagree on whether 'self' covers a page on disk.
    "img-src 'self' file: data:",
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    `trusted-types ${SCRIPT_POLICY} ${FRAME_POLICY} ${ICON_POLICY}`,
  ];
  return `${PAGE_START}
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>tabspec report</title>
<link rel="icon" href="data:,">
<style>${style}</style>
<body>
<noscript>This report needs JavaScript. If a CI server blocks it, download the folder and open it from disk.</noscript>
<script type="application/json" id="${INDEX_ELEMENT}">${JSON.stringify(index).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</body>
</html>
`;
}
