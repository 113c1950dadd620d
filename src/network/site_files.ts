/** Answers requests from the folder that `--site` names. */
import { join } from "node:path";
import { lookup } from "mrmime";
import { explain, PermissionError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { isInside, type Workspace } from "../base/workspace.ts";
import { type Found, SITE_ICON } from "../evidence/file_evidence.ts";
import type { HeldRequest } from "../tab/interception.ts";
import { plain, type Source } from "./local_server.ts";

export interface Site {
  workspace: Workspace;
  /** Absolute folders by URL path. `/` is the site itself. */
  mounts: Record<string, string>;
}

interface ServedFile {
  path: string;
  found: Found;
}

function contentType(path: string, bytes: Uint8Array): string {
  const type = lookup(path) ?? (path.endsWith(".ico") ? "image/x-icon" : "application/octet-stream");
  // A page that names its own encoding keeps it.
  const declares = type === "text/html" && /charset\s*=/i.test(new TextDecoder().decode(bytes.subarray(0, 1024)));
  return type.startsWith("text/") && !declares ? `${type}; charset=utf-8` : type;
}

/** Undefined if the URL climbs out of its folder. @throws {URIError} */
function fileAt({ mounts }: Site, { pathname }: URL): string | undefined {
  const urlPath = decodeURIComponent(pathname).replace(/\/$/, "/index.html");
  const prefix = Object.keys(mounts)
    .filter((mount) => `${urlPath}/`.startsWith(mount.replace(/\/?$/, "/")))
    .reduce((longest, mount) => mount.length > longest.length ? mount : longest);
  const path = join(mounts[prefix]!, urlPath.slice(prefix.length));
  return isInside(mounts[prefix]!, path) ? path : undefined;
}

function sendFile(request: HeldRequest, path: string, bytes: Uint8Array<ArrayBuffer>): Response {
  const headers = { "content-type": contentType(path, bytes), "accept-ranges": "bytes", "cache-control": "no-cache" };
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
  if (!from) return new Response(bytes, { headers });
  const [start, end] = [Number(from), Math.min(to ? Number(to) + 1 : Infinity, bytes.length)];
  if (start >= end) return plain(416, "", { "content-range": `bytes */${bytes.length}` });
  const range = { "content-range": `bytes ${start}-${end - 1}/${bytes.length}` };
  return new Response(bytes.subarray(start, end), { status: 206, headers: { ...headers, ...range } });
}

function iconPath({ mounts }: Site): string {
  return join(mounts["/"]!, SITE_ICON);
}

/** The workspace's name for the file that a URL of the site stands for. */
export function servedPathOf(site: Site, url: string): string | undefined {
  const path = fileAt(site, new URL(url));
  return path && site.workspace.nameOf(path);
}

async function answer(site: Site, request: HeldRequest, onFile: (file: ServedFile) => void): Promise<Response> {
  const url = new URL(request.url);
  if (request.method !== "GET" && request.method !== "HEAD") {
    return plain(405, "This server only serves files", { allow: "GET, HEAD" });
  }
  const path = fileAt(site, url);
  if (!path) return plain(403, "The path leads out of the site");

  let found: Found;
  try {
    const real = site.workspace.resolve(path, "read", "serve");
    const info = await Deno.stat(real).catch(() => undefined);
    if (info?.isDirectory) found = "folder";
    if (info?.isDirectory) return plain(301, "", { location: `${url.pathname.replace(/^\/+/, "/")}/${url.search}` });
    if (info && info.size > LIMITS.fileBytes) return plain(413, `The file is over ${describeBytes(LIMITS.fileBytes)}`);
    const bytes = found = info?.isFile ? await Deno.readFile(real) : undefined;
    return bytes ? sendFile(request, path, bytes) : plain(404, `Not found: ${decodeURIComponent(url.pathname)}`);
  } finally {
    if (request.type !== "icon" || path !== iconPath(site)) onFile({ path: site.workspace.nameOf(path), found });
  }
}

/**
 * The site's icon, if it has one. A browser asks for it when it likes, and that looks just like a page showing it,
 * so it counts as served to every spec.
 */
export function siteIcon(site: Site): ServedFile | undefined {
  const path = site.workspace.nameOf(iconPath(site));
  try {
    const real = site.workspace.resolve(path, "read");
    const { isFile, isDirectory } = Deno.statSync(real);
    return isFile || isDirectory ? { path, found: isFile ? Deno.readFileSync(real) : "folder" } : undefined;
  } catch {
    return undefined;
  }
}

function refusal({ workspace }: Site, error: unknown): Response {
  if (error instanceof PermissionError) return plain(403, explain(error).replaceAll(`${workspace.root}/`, ""));
  return error instanceof URIError ? plain(400, "The path is malformed") : plain(500, "The file could not be read");
}

/** @param onFile Hears of every file that is asked for. */
export function siteSource(site: Site, onFile: (file: ServedFile) => void): Source {
  return (request) => answer(site, request, onFile).catch((error) => refusal(site, error));
}
