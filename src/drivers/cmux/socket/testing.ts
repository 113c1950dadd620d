import * as z from "zod";
import { LineSplitter } from "../../../base/lines.ts";
import { Progress } from "../../../base/progress.ts";
import { type CmuxClient, connectCmux, type ConnectOptions } from "./mod.ts";

const REQUEST = z.object({ id: z.unknown(), method: z.string(), params: z.record(z.string(), z.unknown()) });

export type Received = z.infer<typeof REQUEST> & { line: string; peer: Peer };

/** The server's end of one connection. */
export class Peer {
  readonly #splitter = new LineSplitter(Infinity);
  readonly #lines: string[] = [];
  readonly #closed = Promise.withResolvers<void>();
  readonly closed = this.#closed.promise;
  #isOpen = true;

  constructor(readonly socket: Deno.Conn, readonly index: number) {}

  async read(): Promise<string | undefined> {
    const buffer = new Uint8Array(65536);
    while (this.#lines.length === 0) {
      const count = await this.socket.read(buffer).catch(() => null);
      if (count === null) return undefined;
      this.#lines.push(...this.#splitter.push(buffer.subarray(0, count)));
    }
    return this.#lines.shift();
  }

  /** Bytes go as they are; text and objects go as a line. */
  async write(data: Uint8Array | string | object): Promise<void> {
    const bytes = data instanceof Uint8Array
      ? data
      : new TextEncoder().encode(`${typeof data === "string" ? data : JSON.stringify(data)}\n`);
    for (let at = 0; at < bytes.length;) at += await this.socket.write(bytes.subarray(at)).catch(() => Infinity);
  }

  close(): void {
    if (this.#isOpen) this.socket.close();
    this.#isOpen = false;
    this.#closed.resolve();
  }
}

export const answer = ({ peer, id }: Received, result: unknown = {}) => peer.write({ id, ok: true, result });

export const fail = ({ peer, id }: Received, code: string, data?: unknown) =>
  peer.write({ id, ok: false, error: { code, message: `Said ${code}`, data } });

export interface Script {
  /** Runs before any request is read. */
  greet?(peer: Peer): unknown;
  ping?(request: Received): unknown;
  /** Gets every request but pings. */
  handle?(request: Received): unknown;
}

/** A folder and scripted servers. Its clients look nowhere else. */
export class Stage implements AsyncDisposable {
  readonly home = Deno.makeTempDirSync();
  readonly tmp = `${this.home}/tmp`;
  readonly received: Received[] = [];
  readonly peers: Peer[] = [];
  readonly #owned = new AsyncDisposableStack();

  constructor() {
    this.#owned.defer(() => Deno.remove(this.home, { recursive: true }));
  }

  #prepare(name: string): string {
    const path = `${this.home}/${name}`;
    Deno.mkdirSync(path.slice(0, path.lastIndexOf("/")), { recursive: true });
    return path;
  }

  writeFile(name: string, text: string): void {
    Deno.writeTextFileSync(this.#prepare(name), text);
  }

  listen(script: Script = {}, name = "cmux.sock"): string {
    const path = this.#prepare(name);
    this.#serve(Deno.listen({ transport: "unix", path }), script);
    return path;
  }

  listenOnTcp(script: Script): number {
    const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    this.#serve(listener, script);
    return listener.addr.port;
  }

  async connect(options: ConnectOptions = {}): Promise<CmuxClient> {
    return this.#owned.use(await connectCmux({ ...options, tmp: this.tmp, env: { ...options.env, HOME: this.home } }));
  }

  start(script: Script, options: ConnectOptions = {}): Promise<CmuxClient> {
    return this.connect({ ...options, socket: this.listen(script) });
  }

  count(method: string): number {
    return this.received.filter((request) => request.method === method).length;
  }

  #serve(listener: Deno.Listener, script: Script): void {
    const talks: Promise<void>[] = [];
    const accepting = (async () => {
      for await (const socket of listener) {
        const peer = new Peer(socket, this.peers.length);
        this.peers.push(peer);
        talks.push(this.#talk(peer, script));
      }
    })();
    this.#owned.defer(async () => {
      listener.close();
      await accepting;
      for (const peer of this.peers) peer.close();
      await Promise.all(talks);
    });
  }

  async #talk(peer: Peer, script: Script): Promise<void> {
    const { greet, handle = answer, ping = (request) => answer(request, { pong: true }) } = script;
    await greet?.(peer);
    for (let line; (line = await peer.read()) !== undefined;) {
      const request = { ...REQUEST.parse(JSON.parse(line.slice(line.indexOf("{")))), line, peer };
      this.received.push(request);
      await (request.method === "system.ping" ? ping : handle)(request);
    }
    peer.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#owned.disposeAsync();
  }
}

export async function call(
  client: CmuxClient,
  method: string,
  params: Record<string, unknown> = {},
  options: { repeatable?: boolean; signal?: AbortSignal } = {},
): Promise<unknown> {
  using progress = new Progress(options.signal, 20_000);
  return await client.request(progress, method, params, z.unknown(), options);
}
