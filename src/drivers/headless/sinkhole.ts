/**
 * A proxy that connects to nothing. Interception does not see WebSockets or connections made ahead of need, so a
 * confined context sends here all that it may not reach.
 */
export class Sinkhole implements Disposable {
  readonly #listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });

  constructor() {
    this.#listener.unref();
    this.#hangUp().catch(() => {});
  }

  async #hangUp(): Promise<void> {
    for await (const connection of this.#listener) connection.close();
  }

  /** The settings for a context that can reach only `hosts`. Loopback would go round a proxy unless it is named. */
  proxyExcept(hosts: readonly string[]): { proxyServer: string; proxyBypassList: string } {
    return {
      proxyServer: `http://127.0.0.1:${this.#listener.addr.port}`,
      proxyBypassList: ["<-loopback>", ...hosts].join(";"),
    };
  }

  [Symbol.dispose](): void {
    this.#listener.close();
  }
}
