/** Stands between the command and a host, to see every request and to spoil some. */
import { createHmac } from "node:crypto";
import { Peer } from "../../src/drivers/cmux/socket/testing.ts";

const RELAY_LIMIT_BYTES = 16 * 1024;

export async function dial(path) {
  return new Peer(await Deno.connect({ transport: "unix", path }), 0);
}

/** One request straight to a host, as another client of the user's would send it. */
export async function ask(socket, method, params = {}) {
  const peer = await dial(socket);
  await peer.write({ id: 1, method, params });
  const reply = JSON.parse(await peer.read());
  peer.close();
  if (!reply.ok) throw new Error(`${method}: ${reply.error.message}`);
  return reply.result;
}

export const success = ({ id }, result) => ({ id, ok: true, result });
export const failure = ({ id }, code, message = code, data = undefined) => ({
  id,
  ok: false,
  error: { code, message, data },
});

async function admit(client, { id, token }) {
  const nonce = crypto.randomUUID().replaceAll("-", "");
  await client.write({ protocol: "cmux-relay-auth", version: 1, relay_id: id, nonce });
  const mac = createHmac("sha256", Uint8Array.fromHex(token)).update(`relay_id=${id}\nnonce=${nonce}\nversion=1`);
  const ok = JSON.parse(await client.read() ?? "{}").mac === mac.digest("hex");
  await client.write({ ok });
  return ok;
}

/**
 * @param options `intercept(request, forward)` gives the reply, or nothing to close the connection in its place.
 * With `relay: { id, token }` the proxy is cmux's TCP relay.
 */
export function startProxy(host, { intercept = (_, forward) => forward(), relay } = {}) {
  const path = `${host.socket}.${crypto.randomUUID().slice(0, 4)}`;
  const listener = Deno.listen(relay ? { hostname: "127.0.0.1", port: 0 } : { transport: "unix", path });
  const [requests, peers, talks] = [[], [], []];

  async function talk(client) {
    const upstream = await dial(host.socket);
    peers.push(upstream);
    try {
      if (relay && !await admit(client, relay)) return;
      for (let line; (line = await client.read()) !== undefined;) {
        const request = { ...JSON.parse(line.slice(line.indexOf("{"))), line };
        requests.push(request);
        if (relay && line.length >= RELAY_LIMIT_BYTES) return await client.write({ ok: false });
        const reply = await intercept(request, async () => {
          await upstream.write(line);
          return request.reply = JSON.parse(await upstream.read());
        });
        if (reply === undefined) return;
        await client.write(reply);
        // cmux hangs up after a denial or an overload, and the relay after every reply.
        if (relay || typeof reply === "string" || reply.error?.code === "overloaded") return;
      }
    } finally {
      upstream.close();
    }
  }

  const accepting = (async () => {
    for await (const socket of listener) {
      const client = new Peer(socket, 0);
      peers.push(client);
      // A host that has gone shows as a closed connection.
      talks.push(talk(client).catch(() => {}).finally(() => client.close()));
    }
  })();
  return {
    socket: relay ? `127.0.0.1:${listener.addr.port}` : path,
    requests,
    sent: (method) => requests.filter((request) => request.method === method),
    async [Symbol.asyncDispose]() {
      listener.close();
      await accepting;
      peers.forEach((peer) => peer.close());
      await Promise.all(talks);
    },
  };
}
