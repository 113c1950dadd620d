/** Lets the host route, record and replay a document's WebSockets. */
import { decodeValue, encodeValue } from "../base/value_codec.ts";
import { SOCKET_REPORT, type SocketCommand, type SocketReport } from "../protocol/sockets.ts";
import { CALL_BINDING } from "./protocol.ts";
import { installStandIn } from "./socket_stand_in.ts";

let obey: ReturnType<typeof installStandIn> | undefined;

function report(what: SocketReport): void {
  (Reflect.get(self, CALL_BINDING) as (payload: string) => void)(SOCKET_REPORT + encodeValue(what));
}

export default {
  /** Sockets stay real, and tell how they ended. */
  watch(): void {
    const closedByPage = new WeakSet<WebSocket>();
    WebSocket.prototype.close = new Proxy(WebSocket.prototype.close, {
      apply(close, socket, args) {
        Reflect.apply(close, socket, args);
        closedByPage.add(socket);
      },
    });
    self.WebSocket = new Proxy(WebSocket, {
      construct(target, args, newTarget) {
        const socket: WebSocket = Reflect.construct(target, args, newTarget);
        socket.addEventListener("close", ({ code, reason, wasClean }) => {
          const closure = { code, reason, wasClean };
          report({ from: "watcher", url: socket.url, closure, byPage: closedByPage.has(socket) });
        });
        return socket;
      },
    });
  },
  standIn: () => void (obey ??= installStandIn(report)),
  obey: (id: string, encoded: string) => obey?.(id, decodeValue(encoded, () => undefined) as SocketCommand),
};
