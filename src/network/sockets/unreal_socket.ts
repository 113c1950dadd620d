import { Emitter } from "../../base/emitter.ts";
import type { SocketAct, SocketNews } from "../../protocol/sockets.ts";
import type { Socket } from "../../tab/control.ts";
import type { Answerer } from "../../tab/control.ts";

/** Tells of a socket that the browser never opened, as a driver would of a real one. */
export class UnrealSocket implements Socket {
  readonly events: Socket["events"] = new Emitter();
  protocol: string | undefined;
  closure: Socket["closure"];

  constructor(readonly url: string, readonly answeredBy: Answerer) {}

  /** Notes what one of its ends has said. */
  note(by: "page" | "server", said: SocketAct | SocketNews): void {
    if (this.closure) return;
    if (said.type === "open") this.protocol ??= said.protocol;
    else if (said.type === "error") this.events.emit("socketerror", "The connection failed");
    else if (said.type === "message") {
      this.events.emit(by === "page" ? "framesent" : "framereceived", { payload: said.data });
    } else {
      this.closure = { by, code: said.code, reason: said.reason, wasClean: said.wasClean };
      this.events.emit("close", undefined);
    }
  }
}
