/**
 * Serves `routes` (path to handler) on a loopback port; other paths are 404.
 *
 * @param hostname The name in `origin`. To a browser, `localhost` and `127.0.0.1` are different sites.
 */
export function startServer(routes = {}, hostname = "127.0.0.1") {
  const requests = [];
  const stop = new AbortController();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, signal: stop.signal, onListen() {} }, (request) => {
    const { pathname } = new URL(request.url);
    requests.push(pathname);
    return Object.hasOwn(routes, pathname) ? routes[pathname](request) : new Response("Not found", { status: 404 });
  });
  return {
    origin: `http://${hostname}:${server.addr.port}`,
    /** The paths asked for so far. */
    requests,
    routes,
    async [Symbol.asyncDispose]() {
      // A graceful shutdown would wait for the endless responses.
      stop.abort();
      await server.finished;
    },
  };
}

/** An origin that refuses connections. Its port is the near end of a connection, so nobody else can take it. */
export async function reserveDeadOrigin() {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const ends = await Promise.all([Deno.connect(listener.addr), listener.accept()]);
  listener.close();
  return {
    origin: `http://127.0.0.1:${ends[0].localAddr.port}`,
    [Symbol.dispose]: () => ends.forEach((end) => end.close()),
  };
}

/** Below the range from which the system hands out ports, so that it stays free. */
export function freePort() {
  for (let port = 20_000 + Deno.pid % 10_000;; port++) {
    try {
      Deno.listen({ hostname: "127.0.0.1", port }).close();
      return port;
    } catch { /* Taken. */ }
  }
}
