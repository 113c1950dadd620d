import type { CDPSession, Connection, ConnectionTransport } from "puppeteer-core";

/**
 * The DevTools protocol to a whole browser. It goes over a session of our own, because puppeteer manages every target
 * that is attached over the connection itself.
 */
export class BrowserConnection {
  readonly send: CDPSession["send"];
  readonly on: CDPSession["on"];
  readonly #own: CDPSession;
  readonly #root: Connection;
  readonly #endListeners = new Map<CDPSession, (() => void)[]>();

  private constructor(own: CDPSession) {
    this.#own = own;
    this.#root = own.connection()!;
    this.send = own.send.bind(own);
    this.on = own.on.bind(own);
    this.#root.on("sessiondetached", (session) => session === own ? this.#endAll() : this.#end(session));
  }

  /** @param ended Settles when the other side has gone, which may be before puppeteer listens to `transport`. */
  static open(transport: ConnectionTransport, ended: Promise<unknown>): Promise<BrowserConnection> {
    const gone = ended.then(() => {
      transport.onclose?.();
      throw new Error("the connection was closed");
    });
    return Promise.race([BrowserConnection.#handshake(transport), gone]);
  }

  static async #handshake(transport: ConnectionTransport): Promise<BrowserConnection> {
    // Only now, so that it loads while the browser starts.
    const { connect } = await import("puppeteer-core");
    // No timeout of its own: every call has a deadline above.
    const browser = await connect({ transport, protocolTimeout: 0, targetFilter: () => false });
    const connection = new BrowserConnection(await browser.target().createCDPSession());
    browser.once("disconnected", () => connection.#endAll());
    // puppeteer would attach to every new tab as well, and let it run before we are ready.
    await Promise.all([
      connection.#root.send("Target.setAutoAttach", {
        autoAttach: false,
        waitForDebuggerOnStart: false,
        flatten: true,
      }),
      connection.#root.send("Target.setDiscoverTargets", { discover: false }),
    ]);
    return connection;
  }

  get isClosed(): boolean {
    return this.#own.detached;
  }

  /** The session that `Target.attachedToTarget` has just named. */
  session(id: string): CDPSession | null {
    return this.#root.session(id);
  }

  async attach(targetId: string): Promise<CDPSession> {
    const session = this.session((await this.send("Target.attachToTarget", { targetId, flatten: true })).sessionId);
    if (!session) throw new Error("the tab was closed");
    return session;
  }

  /** Calls `listener` when the target of `session` has gone, or the browser has. */
  onEnd(session: CDPSession, listener: () => void): void {
    this.#endListeners.set(session, [...this.#endListeners.get(session) ?? [], listener]);
  }

  /** Calls `listener` when the browser has gone, after its sessions have ended. */
  onClose(listener: () => void): void {
    this.onEnd(this.#own, listener);
  }

  #end(session: CDPSession): void {
    const listeners = this.#endListeners.get(session) ?? [];
    this.#endListeners.delete(session);
    for (const listener of listeners) listener();
  }

  #endAll(): void {
    for (const session of this.#endListeners.keys()) if (session !== this.#own) this.#end(session);
    this.#end(this.#own);
  }
}
