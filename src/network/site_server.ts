import { join } from "node:path";
import { lookup } from "mrmime";
import { Emitter } from "../base/emitter.ts";
import { explain, PermissionError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import { isInside, type Workspace } from "../base/workspace.ts";
import type { Found } from "../evidence/file_evidence.ts";
import type { Exchange } from "../tab/driver.ts";
import { toExchange } from "./served_exchange.ts";

export interface Site {
  workspace: Workspace;
  /** Absolute folders by URL path. `/` is the site itself. */
  mounts: Record<string, string>;
}

export interface SiteServer extends AsyncDisposable {
  /** Ends with a slash. */
  url: string;
  events: Emitter<SiteEvents>;
}

interface SiteEvents {
  /** Every file that is asked for. */
  file: { path: string; found: Found };
  exchange: Exchange;
}

function plain(status: number, text: string, headers: Record<string, string> = {}): Response {
  return new Response(text, { status, headers: { "content-type": "text/plain; charset=utf-8", ...headers } });
}

function contentType(path: string, bytes: Uint8Array): string {
  const type = lookup(path) ?? (path.endsWith(".ico") ? "image/x-icon" : "application/octet-stream");
  // A page that names its own encoding keeps it.
  const declares = type === "text/html" && /charset\s*=/i.test(new TextDecoder().decode(bytes.subarray(0, 1024)));
  return type.startsWith("text/") && !declares ? `${type}; charset=utf-8` : type;
}

/** The file for a URL path, or undefined if it climbs out of its folder. */
function fileFor({ mounts }: Site, urlPath: string): string | undefined {
  const prefix = Object.keys(mounts)
    .filter((mount) => `${urlPath}/`.startsWith(mount.replace(/\/?$/, "/")))
    .reduce((longest, mount) => mount.length > longest.length ? mount : longest);
  const path = join(mounts[prefix]!, urlPath.slice(prefix.length));
  return isInside(mounts[prefix]!, path) ? path : undefined;
}

function sendFile(request: Request, path: string, bytes: Uint8Array<ArrayBuffer>): Response {
  const headers = { "content-type": contentType(path, bytes), "accept-ranges": "bytes", "cache-control": "no-cache" };
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.get("range") ?? "") ?? [];
  if (!from) return new Response(bytes, { headers });
  const [start, end] = [Number(from), Math.min(to ? Number(to) + 1 : Infinity, bytes.length)];
  if (start >= end) return plain(416, "", { "content-range": `bytes */${bytes.length}` });
  const range = { "content-range": `bytes ${start}-${end - 1}/${bytes.length}` };
  return new Response(bytes.subarray(start, end), { status: 206, headers: { ...headers, ...range } });
}

async function answer(site: Site, request: Request, events: Emitter<SiteEvents>): Promise<Response> {
  const url = new URL(request.url);
  // Another site could point a name of its own at this port, and then read the workspace as its own origin.
  if (!/^(127\.0\.0\.1|(.+\.)?localhost)$/.test(url.hostname)) return plain(403, "Unknown host");
  if (request.method !== "GET" && request.method !== "HEAD") {
    return plain(405, "This server only serves files", { allow: "GET, HEAD" });
  }
  const urlPath = decodeURIComponent(url.pathname);
  const path = fileFor(site, urlPath.endsWith("/") ? `${urlPath}index.html` : urlPath);
  if (!path) return plain(403, "The path leads out of the site");

  let found: Found;
  try {
    const real = site.workspace.resolve(path, "read", "serve");
    const info = await Deno.stat(real).catch(() => undefined);
    if (info?.isDirectory) found = "folder";
    if (info?.isDirectory) return plain(301, "", { location: `${url.pathname.replace(/^\/+/, "/")}/${url.search}` });
    if (info && info.size > LIMITS.fileBytes) return plain(413, `The file is over ${describeBytes(LIMITS.fileBytes)}`);
    const bytes = found = info?.isFile ? await Deno.readFile(real) : undefined;
    return bytes ? sendFile(request, path, bytes) : plain(404, `Not found: ${urlPath}`);
  } finally {
    const isIcon = urlPath === "/favicon.ico" && request.headers.get("sec-fetch-dest") !== "empty";
    if (!isIcon) events.emit("file", { path: site.workspace.nameOf(path), found });
  }
}

/**
 * The site's icon, if it has one. A browser asks for it when it likes, and that looks just like a page showing it,
 * so it counts as served to every spec.
 */
export function siteIcon({ workspace, mounts }: Site): SiteEvents["file"] | undefined {
  const path = join(mounts["/"]!, "favicon.ico");
  try {
    const real = workspace.resolve(path, "read");
    return Deno.statSync(real).isFile ? { path: workspace.nameOf(path), found: Deno.readFileSync(real) } : undefined;
  } catch {
    return undefined;
  }
}

function refusal({ workspace }: Site, error: unknown): Response {
  if (error instanceof PermissionError) return plain(403, explain(error).replaceAll(`${workspace.root}/`, ""));
  return error instanceof URIError ? plain(400, "The path is malformed") : plain(500, "The file could not be read");
}

/** Serves `site` on loopback. Each spec has a server of its own, so what it was served is known. */
export function serveSite(site: Site): SiteServer {
  const events = new Emitter<SiteEvents>();
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, async (request) => {
    const response = await answer(site, request, events).catch((error) => refusal(site, error));
    // The real date would make headers differ from run to run.
    response.headers.set("date", new Date(0).toUTCString());
    if (events.has("exchange")) events.emit("exchange", await toExchange(request, response));
    return response;
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}/`,
    events,
    async [Symbol.asyncDispose]() {
      stop.abort();
      await server.finished;
    },
  };
}
