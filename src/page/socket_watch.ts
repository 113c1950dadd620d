/** Shows a recording what the browser does not tell a driver of its WebSockets: how each ended, and a Blob's bytes. */
import type { SocketReport } from "../protocol/sockets.ts";
import { payloadOf, Turns } from "./socket_turns.ts";

export function watchSockets(report: (report: SocketReport) => void): void {
  const known = new WeakMap<WebSocket, { turns: Turns; isClosedByPage: boolean }>();
  const { prototype, OPEN } = WebSocket;
  prototype.send = new Proxy(prototype.send, {
    apply(send, socket, args) {
      const turns = known.get(socket)?.turns;
      const mustWait = turns && socket.readyState === OPEN && (turns.isWaiting || args[0] instanceof Blob);
      if (mustWait) turns.take(payloadOf(args[0]), (data) => Reflect.apply(send, socket, [data]));
      else Reflect.apply(send, socket, args);
    },
  });
  prototype.close = new Proxy(prototype.close, {
    apply(close, socket, args) {
      const state = known.get(socket);
      if (!state) return Reflect.apply(close, socket, args);
      state.isClosedByPage ||= socket.readyState <= OPEN;
      state.turns.take(args, () => Reflect.apply(close, socket, args));
    },
  });
  self.WebSocket = new Proxy(WebSocket, {
    construct(target, args, newTarget) {
      const socket: WebSocket = Reflect.construct(target, args, newTarget);
      const state = { turns: new Turns(), isClosedByPage: false };
      known.set(socket, state);
      socket.addEventListener("close", ({ code, reason, wasClean }) => {
        report({ from: "watcher", url: socket.url, closure: { code, reason, wasClean }, byPage: state.isClosedByPage });
      });
      return socket;
    },
  });
}
