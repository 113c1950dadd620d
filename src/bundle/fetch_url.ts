import { messageOf } from "../base/errors.ts";
import { ImportFailure } from "./bundle_error.ts";
import { Downloads } from "./downloads.ts";

const MAX_REDIRECTS = 10;

type Reply = { redirect: URL } | { bytes: Uint8Array; contentType: string };

const replies = new Downloads<Reply>();

/** Fetches a module. Every host on the way must be among `hosts` before it is contacted. */
export async function fetchUrl(first: URL, hosts: readonly string[]) {
  let url = first;
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    if (!hosts.some((host) => allows(host, url))) {
      const lead = hops ? `it redirects to ${url.host}, and ` : "";
      throw new ImportFailure(`${lead}imports from ${url.host} are not allowed`, {
        next: `To allow it, add "permissions": { "import": [${JSON.stringify(url.host)}] } to tabspec.json`,
      });
    }
    const reply = await replies.get(url.href, (signal) => request(url, signal));
    if ("bytes" in reply) return { url, ...reply };
    url = reply.redirect;
  }
  throw new ImportFailure("it redirects too often", { next: "Check the URL" });
}

function allows(pattern: string, url: URL): boolean {
  const [, host = "", port] = /^(.*?)(?::(\d+))?$/.exec(pattern.toLowerCase()) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  return host.startsWith("*.") ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
}

async function request(url: URL, signal: AbortSignal): Promise<Reply> {
  const next = "Check the URL and the network";
  try {
    const response = await fetch(url, { redirect: "manual", signal });
    const { headers, status } = response;
    if (response.ok) return { bytes: await response.bytes(), contentType: headers.get("content-type") ?? "" };
    await response.body?.cancel();
    const redirect = status < 400 && headers.has("location") ? URL.parse(headers.get("location") ?? "", url) : null;
    if (redirect && /^https?:$/.test(redirect.protocol)) return { redirect };
    throw new ImportFailure(`the server answered ${status}`, { next });
  } catch (error) {
    if (error instanceof ImportFailure) throw error;
    const detail = messageOf(error instanceof Error ? error.cause ?? error : error).split(": ").at(-1);
    throw new ImportFailure(`${url.host} cannot be reached: ${detail}`, { next, cause: error });
  }
}
