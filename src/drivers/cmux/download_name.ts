/** The name that Chromium would suggest for a download, so that it is the same on both drivers. */
import { mimes } from "mrmime";

export interface DownloadNaming {
  url: string;
  /** The link's `download`. */
  attribute: string;
  /** The response's Content-Disposition and Content-Type. */
  disposition: string;
  mediaType: string;
}

const ILLEGAL = /["*/:<>?\\|\p{Cc}\p{Cf}\p{Noncharacter_Code_Point}]/gu;
const ILLEGAL_AT_ENDS = /^[\s.~]|[\s.~]$/g;
/** Where the first extension that is listed for a type is not the usual one. */
const EXTENSIONS: Record<string, string> = {
  "application/octet-stream": "",
  "application/xml": "xml",
  "audio/mpeg": "mp3",
  "image/jpeg": "jpeg",
  "text/html": "html",
  "text/markdown": "md",
  "text/plain": "txt",
};

/** @param text One character for each byte, as in a header. */
function decode(text: string, charset = "utf-8"): string {
  const unescaped = text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
  try {
    return new TextDecoder(charset, { fatal: true }).decode(Uint8Array.from(unescaped, (each) => each.charCodeAt(0)));
  } catch {
    return text;
  }
}

function offeredName(disposition: string): string {
  const [, charset, encoded] = /(?:^|;)\s*filename\*\s*=\s*([\w-]+)'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  if (encoded) return decode(encoded, charset);
  const [, quoted, bare = ""] = /(?:^|;)\s*filename\s*=\s*(?:"((?:\\.|[^"\\])*)"|([^;]*))/i.exec(disposition) ?? [];
  return decode(quoted?.replace(/\\(.)/g, "$1") ?? bare);
}

function legal(name: string): string {
  return name.replace(/^\.+|\.+$/g, "").replace(ILLEGAL, "_").replace(ILLEGAL_AT_ENDS, "_");
}

/**
 * @example Usage
 * ```ts
 * import assert from "node:assert/strict";
 * const link = { url: "blob:1", disposition: "", mediaType: "text/csv" };
 * assert.equal(downloadName({ ...link, attribute: "2031/02 report" }), "2031_02 report.csv");
 * ```
 */
export function downloadName({ url, attribute, disposition, mediaType }: DownloadNaming): string {
  const offered = legal(offeredName(disposition));
  if (offered) return offered;
  const type = mediaType.split(";")[0]!.trim().toLowerCase();
  const extension = EXTENSIONS[type] ?? Object.keys(mimes).find((each) => mimes[each] === type);
  const path = url.startsWith("data:") ? "" : decode(URL.parse(url)?.pathname.split("/").pop() ?? "");
  const name = legal(attribute) || legal(path) || "download";
  return !extension || name.includes(".") ? name : `${name}.${extension}`;
}
