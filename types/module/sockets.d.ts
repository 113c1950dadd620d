/** What `routeWebSocket` gives its handler. */
import type { Bytes } from "../values.d.ts";

/** One side of a routed WebSocket: the page's, or the server's that `connectToServer()` gives. */
export interface WebSocketRoute extends AsyncDisposable {
  url(): string;
  /** The subprotocols that the page asked for. */
  protocols(): string[];
  /** Sends a message to this side. */
  send(message: string | Uint8Array): void;
  close(options?: { code?: number; reason?: string }): Promise<void>;
  /** Takes this side's messages, which are then no longer passed on. A later handler replaces an earlier one. */
  onMessage(handler: (message: string | Bytes) => unknown): void;
  /** Takes this side's close, which then no longer closes the other. */
  onClose(handler: (code: number | undefined, reason: string | undefined) => unknown): void;
  /** Without this call, the socket reaches no server. */
  connectToServer(): WebSocketRoute;
}
