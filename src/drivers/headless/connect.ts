/** Borrows a running browser. Disposing of it hangs up, and the browser then drops our contexts. */
import type { ConnectionTransport } from "puppeteer-core";
import { makeScratchFolder, removeQuietly } from "../../base/cleanup.ts";
import { identify } from "../../base/digest.ts";
import { messageOf, TabspecError, UsageError } from "../../base/errors.ts";
import { isLoopback } from "../../base/loopback.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import { BrowserConnection } from "./connection.ts";
import { Endpoint } from "./endpoint.ts";
import { type Chromium, CONFINING_FLAGS } from "./launch.ts";

const CONNECT_TIMEOUT_MS = 30_000;

export interface ConnectOptions {
  url: string;
  servesSite: boolean;
  /** The flag that limits where pages may connect, if one does. */
  confinedBy?: string;
}

function transportOver(socket: WebSocket): ConnectionTransport {
  const transport: ConnectionTransport = {
    send: (message) => socket.readyState === WebSocket.OPEN && socket.send(message),
    close: () => socket.close(),
  };
  socket.onmessage = ({ data }) => /^\s*\{/.test(data) ? transport.onmessage?.(data) : socket.close();
  socket.onclose = () => transport.onclose?.();
  return transport;
}

/** Whether its loopback is ours. An address on loopback proves nothing: it may be a tunnel, or a container's port. */
async function sharesLoopback(connection: BrowserConnection): Promise<boolean> {
  let isReached = false;
  await using server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, () => {
    isReached = true;
    return new Response(null, { status: 204 });
  });
  const { browserContextId } = await connection.send("Target.createBrowserContext", { disposeOnDetach: true });
  const { targetId } = await connection.send("Target.createTarget", { url: "about:blank", browserContextId });
  const page = await connection.attach(targetId);
  await page.send("Page.navigate", { url: `http://127.0.0.1:${server.addr.port}/` });
  await connection.send("Target.disposeBrowserContext", { browserContextId });
  return isReached;
}

async function refuseWhatItCannot(
  connection: BrowserConnection,
  isLocal: boolean,
  options: ConnectOptions,
): Promise<void> {
  const { servesSite, confinedBy } = options;
  const needsLoopback = confinedBy ?? (servesSite && "--site");
  if (needsLoopback && !isLocal) {
    throw new UsageError(`Cannot use ${needsLoopback} with --connect: that browser is not on this machine`, {
      next: `Leave out --connect${confinedBy ? "" : ", or pass a --base-url that the browser can reach"}`,
    });
  }
  if (!confinedBy) return;
  const { commandLine } = await connection.send("SystemInfo.getInfo").catch(() => ({ commandLine: "" }));
  if (CONFINING_FLAGS.every((flag) => commandLine.includes(flag))) return;
  throw new UsageError(`Cannot use ${confinedBy} with --connect: that browser's WebRTC cannot be confined`, {
    next: `Leave out --connect, or start the browser with ${CONFINING_FLAGS.join(" ")}`,
  });
}

/** @throws {EnvironmentError} @throws {UsageError} */
export async function connectChromium(options: ConnectOptions): Promise<Chromium> {
  const endpoint = new Endpoint(options.url);
  using progress = new Progress(undefined, CONNECT_TIMEOUT_MS);
  await using owned = new AsyncDisposableStack();
  const folder = owned.adopt(makeScratchFolder("browser"), removeQuietly);
  const socket = await endpoint.open(progress.signal);
  const closed = new Promise((resolve) => socket.addEventListener("close", resolve));
  owned.defer(async () => {
    socket.close();
    await attemptWithin(1000, () => closed);
  });
  try {
    // A page's own endpoint fails here.
    const connection = await progress.race(BrowserConnection.open(transportOver(socket), closed));
    const { product, userAgent } = await progress.race(connection.send("Browser.getVersion"));
    const isLocal = isLoopback(endpoint.hostname) && await progress.race(sharesLoopback(connection));
    await progress.race(refuseWhatItCannot(connection, isLocal, options));
    // The version is in the cache's key, and another machine has its own fonts, zone and language.
    const place = identify(new TextEncoder().encode(`${endpoint.hostname} ${isLocal} ${userAgent}`)).digest.slice(-8);
    const resources = owned.move();
    return {
      connection,
      version: `${product} (connected, ${place})`,
      folder,
      borrowed: { isLocal },
      [Symbol.asyncDispose]: () => resources.disposeAsync(),
    };
  } catch (error) {
    if (error instanceof TabspecError) throw error;
    throw endpoint.failure(`it does not act as a whole browser's DevTools endpoint (${messageOf(error)})`);
  }
}
