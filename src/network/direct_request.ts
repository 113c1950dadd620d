/** An HTTP client for what `fetch` will not do or tell: any header, certificate or proxy, and how a response travelled. */
import { Buffer } from "node:buffer";
import type { Agent, IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { promisify } from "node:util";
import { messageOf, TabspecError } from "../base/errors.ts";
import { describeBytes, LIMITS } from "../base/limits.ts";
import type { ExchangeDetails } from "../tab/control.ts";
import type { HeldRequest } from "../tab/interception.ts";

/** The connection sets these, from the body as it is now. */
const FRAMING = /^(:|(content-length|transfer-encoding)$)/;
const USUAL_HEADERS = { accept: "*/*", "accept-encoding": "gzip,deflate,br", "user-agent": navigator.userAgent };
const PROXY_VARIABLES = ["http_proxy", "https_proxy", "all_proxy"].flatMap((name) => [name, name.toUpperCase()]);

function tooLarge(): TabspecError {
  return new TabspecError(`its body is over the limit of ${describeBytes(LIMITS.bodyBytes)}`);
}

/** @param proxy Without it, the environment's. */
async function agentFor(url: string, proxy: string | undefined): Promise<Agent | undefined> {
  if (!proxy && !PROXY_VARIABLES.some((name) => Deno.env.get(name))) return undefined;
  const { ProxyAgent } = await import("proxy-agent");
  // Left to itself, it guesses the protocol from the call stack.
  return Object.assign(new ProxyAgent(proxy ? { getProxyForUrl: () => proxy } : {}), {
    protocol: new URL(url).protocol,
  });
}

/** `fetch` trusts the authority in `DENO_CERT` beside the usual ones, and Node's client does not by itself. */
async function authorities(): Promise<string[] | undefined> {
  const path = Deno.env.get("DENO_CERT");
  return path ? [...(await import("node:tls")).getCACertificates(), await Deno.readTextFile(path)] : undefined;
}

async function decompress(bytes: Uint8Array, encoding = ""): Promise<Uint8Array> {
  if (!bytes.length || !encoding) return bytes;
  const zlib = await import("node:zlib");
  const limit = { maxOutputLength: LIMITS.bodyBytes };
  // Like browsers, these take a stream that lacks its closing bytes.
  const lenient = { ...limit, finishFlush: zlib.constants.Z_SYNC_FLUSH };
  try {
    switch (encoding.toLowerCase()) {
      case "gzip":
      case "x-gzip":
        return await promisify(zlib.gunzip)(bytes, lenient);
      case "deflate":
        return await promisify(zlib.inflate)(bytes, lenient);
      case "br":
        return await promisify(zlib.brotliDecompress)(bytes, limit);
      case "zstd":
        return await promisify(zlib.zstdDecompress)(bytes, limit);
      default:
        return bytes;
    }
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge();
    throw new TabspecError(`its body is not valid ${encoding} (${messageOf(error)})`, {
      next: "Check the server's Content-Encoding",
    });
  }
}

async function readWhole(answer: IncomingMessage): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of answer) {
    if ((size += chunk.length) > LIMITS.bodyBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function peerOf(socket: Socket | TLSSocket): Pick<ExchangeDetails, "serverAddr" | "securityDetails"> {
  const { remoteAddress: ipAddress, remotePort: port } = socket;
  const serverAddr = ipAddress && port ? { ipAddress, port } : undefined;
  const certificate = "getPeerCertificate" in socket ? socket.getPeerCertificate() : undefined;
  if (!certificate?.subject) return { serverAddr };
  const securityDetails = {
    protocol: (socket as TLSSocket).getProtocol() ?? "",
    subjectName: `${certificate.subject.CN ?? ""}`,
    issuer: `${certificate.issuer.CN ?? ""}`,
    validFrom: Date.parse(certificate.valid_from) / 1000,
    validTo: Date.parse(certificate.valid_to) / 1000,
  };
  return { serverAddr, securityDetails };
}

/** Notes in `timing` how a connection is made. One that is used again has none of those times. */
function timeConnection(socket: Socket, timing: Record<string, number>, now: () => number): void {
  timing.requestStart = now();
  if (!socket.connecting) return;
  Object.assign(timing, { domainLookupStart: 0, domainLookupEnd: 0, connectStart: 0 });
  socket.once("lookup", () => timing.connectStart = timing.domainLookupEnd = now());
  socket.once("connect", () => timing.requestStart = timing.connectEnd = now());
  socket.once("secureConnect", () => {
    timing.secureConnectionStart = timing.connectEnd ?? 0;
    timing.requestStart = timing.connectEnd = now();
  });
}

/** Gives the response once it is whole and decoded. Redirects are left to the caller. */
export async function sendDirectly(
  { method, url, headers: given, body, transport = {} }: HeldRequest,
  signal?: AbortSignal,
): Promise<Response> {
  const { request } = url.startsWith("https") ? await import("node:https") : await import("node:http");
  const own = Object.entries(given).filter(([name]) => !FRAMING.test(name)).map(([name, joined]) => [
    name,
    joined.split("\n").join(name === "cookie" ? "; " : ", "),
  ]);
  const headers = { ...USUAL_HEADERS, ...Object.fromEntries(own), ...body && { "content-length": body.length } };
  const agent = await agentFor(url, transport.proxy);
  const trust = { rejectUnauthorized: !transport.ignoresCertificate, ca: await authorities() };
  const [timing, start] = [{ startTime: Date.now() } as Record<string, number>, performance.now()];
  const now = () => performance.now() - start;
  const answer = await new Promise<IncomingMessage>((resolve, reject) =>
    request(url, { method, headers, agent, signal, ...trust }, resolve)
      .on("socket", (socket) => timeConnection(socket, timing, now)).on("error", reject).end(body)
  );
  timing.responseStart = now();
  const peer = peerOf(answer.socket);
  const encoded = await readWhole(answer);
  timing.responseEnd = now();
  const { statusCode: status = 0, statusMessage: statusText, rawHeaders: flat } = answer;
  const rawHeaders = flat.flatMap((name, i): [string, string][] => i % 2 ? [] : [[name, flat[i + 1]!]]);
  transport.onDetails?.({ ...peer, timing, rawHeaders, protocol: `http/${answer.httpVersion}` });
  const content = await decompress(encoded, answer.headers["content-encoding"]) as Uint8Array<ArrayBuffer>;
  return new Response([204, 205, 304].includes(status) ? null : content, { status, statusText, headers: rawHeaders });
}
