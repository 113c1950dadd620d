/** Loopback servers for what `Deno.serve` hides or cannot do: raw headers, resets, TLS and proxying. */
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import https from "node:https";
import { connect } from "node:net";
import { text } from "node:stream/consumers";

async function listen(server, scheme = "http") {
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    origin: `${scheme}://127.0.0.1:${server.address().port}`,
    async [Symbol.asyncDispose]() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), "close");
    },
  };
}

/** Paths without a handler answer with the request's method, URL, headers and body. */
export function startPlainServer(routes = {}) {
  return listen(http.createServer(async (request, response) => {
    const { method, url, headers } = request;
    const handler = routes[url.split("?")[0]];
    if (handler) return handler(response, request);
    const echo = JSON.stringify({ method, url, headers, body: await text(request) });
    response.writeHead(200, { "content-type": "application/json" }).end(echo);
  }));
}

/** Answers "Secure", under a certificate that it has signed itself and leaves in `folder`. */
export function startSelfSigned(folder) {
  const newKey = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem";
  const extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false";
  const args = `req -x509 ${newKey} -out cert.pem -days 1 -subj /CN=shop.test ${extensions}`.split(" ");
  execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
  const [key, cert] = ["key", "cert"].map((name) => Deno.readTextFileSync(`${folder}/${name}.pem`));
  return listen(https.createServer({ key, cert }, (_, response) => response.end("Secure")), "https");
}

/** Wants `login`. It answers plain requests itself, with "Proxied" and the URL, and tunnels only to `secureOrigin`. */
export async function startProxy(login, secureOrigin) {
  const tunnels = [];
  const isKnown = ({ headers }) => headers["proxy-authorization"] === `Basic ${btoa(login)}`;
  const server = http.createServer((request, response) => {
    if (isKnown(request)) response.end(`Proxied ${request.url}`);
    else response.writeHead(407, { "proxy-authenticate": 'Basic realm="proxy"' }).end();
  });
  const { host, port } = new URL(secureOrigin);
  server.on("connect", (request, near) => {
    near.on("error", () => {});
    if (!isKnown(request)) return near.end('HTTP/1.1 407 Who\r\nproxy-authenticate: Basic realm="proxy"\r\n\r\n');
    if (request.url !== host) return near.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    tunnels.push(request.url);
    const far = connect(Number(port), "127.0.0.1", () => {
      near.write("HTTP/1.1 200 OK\r\n\r\n");
      near.pipe(far).pipe(near);
    });
    far.on("error", () => near.destroy());
    near.on("close", () => far.destroy());
  });
  return Object.assign(await listen(server), { tunnels });
}
