/** The host's end of a page's stand-in for a WebSocket. */
import { Emitter } from "../../base/emitter.ts";
import { Progress } from "../../base/progress.ts";
import { encodeValue } from "../../base/value_codec.ts";
import { type SocketAct, type SocketCommand, type SocketNews, SOCKETS_GLOBAL } from "../../protocol/sockets.ts";
import type { Tab } from "../../tab/tab.ts";

/** The server's end, real or replayed. */
export type Upstream = (act: SocketAct) => void;

export const GOING_AWAY = { type: "close", code: 1001, reason: "", wasClean: true } as const;

export class PageSocket {
  /** What the page does with it, what its real socket hears, and the end of its document. */
  readonly events: Emitter<{ page: SocketAct; server: SocketNews; gone: undefined }> = new Emitter();
  isGone = false;

  constructor(
    readonly tab: Tab,
    readonly frameId: string,
    readonly id: string,
    readonly url: string,
    readonly protocols: string[],
  ) {}

  /** Commands are carried out in order, and before any later call on the page. */
  command(command: SocketCommand): void {
    if (this.isGone) return;
    const args = JSON.stringify([this.id, encodeValue(command)]);
    const expression = `${SOCKETS_GLOBAL}.obey(...${args}), ""`;
    const progress = new Progress(this.tab.closed);
    this.tab.driver.evaluate(progress, { frameId: this.frameId, world: "page", expression })
      // Its document has gone, which `gone` tells.
      .catch(() => {}).finally(() => progress[Symbol.dispose]());
  }

  tell(news: SocketNews): void {
    this.command({ to: "page", news });
  }

  end(): void {
    this.isGone = true;
    this.events.emit("gone", undefined);
  }
}
