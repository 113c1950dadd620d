/** Serves a written HTML report on loopback. */
import { join } from "node:path";
import { lookup } from "mrmime";
import { DATA_FOLDER } from "../../report/html/model.ts";
import { listen } from "./listen.ts";

const PAGE_FILE = "index.html";
/** The folder may hold the user's own files too. No name of ours needs an escape or starts with a dot. */
const DATA_PATH = new RegExp(`^/${DATA_FOLDER}(/\\w[\\w.-]*)+$`);
const HEADERS = { "x-content-type-options": "nosniff", "referrer-policy": "no-referrer", "cache-control": "no-store" };

function refusal(status: number, text: string, headers: Record<string, string> = {}): Response {
  return new Response(`${text}\n`, { status, headers: { ...HEADERS, ...headers } });
}

/** Undefined unless it is a file, and no link leads to it. */
async function openPlainFile(folder: string, name: string): Promise<Deno.FsFile | undefined> {
  try {
    const path = join(await Deno.realPath(folder), name);
    return await Deno.realPath(path) === path && (await Deno.stat(path)).isFile ? await Deno.open(path) : undefined;
  } catch {
    return undefined;
  }
}

async function answer(request: Request, folder: string, origin: string): Promise<Response> {
  // A site whose name has been pointed at this machine still sends that name.
  if (request.headers.get("host") !== new URL(origin).host) return refusal(403, `This report is only at ${origin}/`);
  if (!["GET", "HEAD"].includes(request.method)) return refusal(405, "A report is only read", { allow: "GET, HEAD" });
  const { pathname } = new URL(request.url);
  const isPage = pathname === "/" || pathname === `/${PAGE_FILE}`;
  const name = isPage ? PAGE_FILE : pathname;
  const file = (isPage || DATA_PATH.test(pathname)) && await openPlainFile(folder, name);
  if (!file) return refusal(404, "The report has no such file");
  return new Response(file.readable, {
    headers: {
      ...HEADERS,
      "content-type": lookup(name) ?? "application/octet-stream",
      // The page has a policy of its own. Recorded content must not run if it is opened by itself.
      ...!isPage && { "content-security-policy": "sandbox" },
    },
  });
}

/** @throws {EnvironmentError} */
export function serveReport(folder: string): AsyncDisposable & { origin: string } {
  const server = listen(0, (request): Promise<Response> => answer(request, folder, server.origin));
  return server;
}
