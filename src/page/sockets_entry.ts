/** Lets the host route, record and replay a document's WebSockets. */
import { decodeValue, encodeValue } from "../base/value_codec.ts";
import { SOCKET_REPORT, type SocketCommand, type SocketReport } from "../protocol/sockets.ts";
import { CALL_BINDING } from "./protocol.ts";
import { installStandIn } from "./socket_stand_in.ts";
import { watchSockets } from "./socket_watch.ts";

let isWatching = false;
let obey: ReturnType<typeof installStandIn> | undefined;

function report(what: SocketReport): void {
  (Reflect.get(self, CALL_BINDING) as (payload: string) => void)(SOCKET_REPORT + encodeValue(what));
}

export default {
  watch(): void {
    if (!isWatching) watchSockets(report);
    isWatching = true;
  },
  standIn: () => void (obey ??= installStandIn(report)),
  obey: (id: string, encoded: string) => obey?.(id, decodeValue(encoded, () => undefined) as SocketCommand),
};
