/** Answers one spec's WebSockets from a recording. */
import { Buffer } from "node:buffer";
import type { TabspecError } from "../../base/errors.ts";
import { clip, plural } from "../../base/text.ts";
import type { Payload, SocketAct, SocketNews } from "../../protocol/sockets.ts";
import type { HeldRequest } from "../../tab/interception.ts";
import { BROKEN, Conversation, REFUSED } from "./conversation.ts";
import { cueName } from "./cues.ts";
import { isHeartbeat } from "./heartbeats.ts";
import { nearest } from "./nearest.ts";
import type { Recording } from "./read_har.ts";
import { adviceOn, type Replayer } from "./replayer.ts";
import { keyOf, keyText, type RequestKey } from "./request_key.ts";
import { asHttp, bytesOf, type RecordedFrame, type RecordedSocket } from "./socket_entries.ts";

interface Alike<Item> {
  key: RequestKey;
  items: Item[];
}

interface Listener {
  note(text: string): void;
  /** Ends the spec. */
  fail(error: TabspecError): void;
}

/** A frame is matched as a request's body is. Socket.IO puts a number before its JSON, which goes into the address. */
function asRequest(data: Payload): HeldRequest {
  const prefix = typeof data === "string" ? /^\d+(?=[[{])/.exec(data)?.[0] ?? "" : "";
  const body = bytesOf(data).subarray(prefix.length);
  return { method: "SEND", url: `http://frame.invalid/${prefix}`, type: "websocket", headers: {}, body };
}

function handshake(url: string): HeldRequest {
  return { method: "GET", url: asHttp(url), type: "websocket", headers: {} };
}

function show(data: Payload): string {
  return typeof data === "string" ? clip(data, 200) : `of ${plural(data.length, "byte")}`;
}

export class SocketReplayer implements Disposable {
  readonly #sockets: Map<string, Alike<RecordedSocket> & { asked?: number }>;
  readonly #open = new Set<Conversation>();

  constructor(readonly recording: Recording, readonly requests: Replayer, readonly listener: Listener) {
    this.#sockets = this.#group(recording.sockets, ({ url }) => handshake(url));
    requests.cues.events.on("given", () => {
      for (const each of this.#open) each.isOver ? this.#open.delete(each) : each.advance();
    });
  }

  #group<Item>(items: Item[], toRequest: (item: Item) => HeldRequest): Map<string, Alike<Item>> {
    const groups = new Map<string, Alike<Item>>();
    for (const item of items) {
      const { method, url, body } = toRequest(item);
      const key = keyOf({ method, url, body, contentType: "" }, this.requests.ignored);
      const text = keyText(key);
      if (!groups.has(text)) groups.set(text, { key, items: [] });
      groups.get(text)!.items.push(item);
    }
    return groups;
  }

  #fail(url: string, reason: string, details?: string, next?: string): void {
    this.listener.fail(this.requests.refusal({ method: "the WebSocket", url }, reason, details, next));
  }

  #miss<Item>(
    url: string,
    what: string,
    key: RequestKey,
    among: Map<string, Alike<Item>>,
    name: (item: Item) => string,
  ) {
    const found = nearest(key, [...among.values()]);
    const { details, next } = found ? adviceOn(name(found.entry.items[0]!), found.differences) : {};
    this.#fail(url, `${what} is not in the recording`, details, next);
  }

  /** For a socket that the browser itself tried to open, and that was blocked. */
  onBlocked(url: string): void {
    if (!this.recording.hasAllSockets) {
      return this.listener.note(`The recording has no WebSocket ${clip(url, 200)}, so it was blocked`);
    }
    if (!this.requests.find(handshake(url), this.#sockets).found) return this.#fail(url, "it is not in the recording");
    this.#fail(url, "a worker opened it", "", "Only the sockets of pages and frames are replayed: run this spec live");
  }

  /** @returns What takes the page's part, unless the socket is refused. A miss fails the spec. */
  connect(
    { url, protocols }: { url: string; protocols: string[] },
    hear: (news: SocketNews) => void,
  ): ((act: SocketAct) => void) | undefined {
    const { found, key } = this.requests.find(handshake(url), this.#sockets);
    // How often a page connects again is a matter of timing.
    const recorded = found?.items[Math.min(found.asked = (found.asked ?? -1) + 1, found.items.length - 1)];
    if (recorded?.missing) this.#fail(url, `its frames were not recorded (${recorded.missing})`);
    // Vite's socket is left out of a recording for as long as it only waits.
    if (!recorded && !protocols.some((name) => name.startsWith("vite-"))) {
      if (this.recording.hasAllSockets) this.#miss(url, "it", key, this.#sockets, ({ url }) => url);
      else this.onBlocked(url);
    }
    if (!recorded || (recorded.protocol === undefined && recorded.hasFailed)) return void REFUSED.forEach(hear);
    if (recorded.protocol === undefined) return (act) => act.type === "close" && REFUSED.forEach(hear);

    // A protocol may carry a token, which the recording has hidden.
    const protocol = protocols.includes(recorded.protocol) ? recorded.protocol : recorded.protocol && protocols[0];
    hear({ type: "open", protocol: protocol ?? "", extensions: "" });
    return this.#converse(url, recorded, hear);
  }

  #converse(url: string, recorded: RecordedSocket, hear: (news: SocketNews) => void): (act: SocketAct) => void {
    const conversation = new Conversation(recorded, {
      tell: (news) => hear(news.type === "message" ? { ...news, data: this.#revive(news.data) } : news),
      cues: this.requests.cues,
    });
    const sent = recorded.frames.filter(({ isSent, data }) => isSent && !isHeartbeat(data));
    const known = this.#group<RecordedFrame>(sent, ({ data }) => asRequest(data));
    this.#open.add(conversation);
    conversation.advance();
    return (act) => {
      if (conversation.isOver) return;
      if (act.type === "close") return conversation.end(act);
      if (isHeartbeat(act.data)) return conversation.takeHeartbeat(), conversation.advance();
      const { found, key } = this.requests.find(asRequest(act.data), known);
      if (found && conversation.take(found.items)) return void this.requests.cues.give(cueName("SEND", recorded.url));
      const what = `the frame ${show(act.data)}`;
      if (found) this.#fail(url, `${what} was recorded ${plural(found.items.length, "time")}, and this is one more`);
      else this.#miss(url, what, key, known, ({ data }) => `the frame ${show(data)}`);
      conversation.end(BROKEN);
    };
  }

  #revive(data: Payload): Payload {
    const { body } = this.requests.revive({ status: 200, headers: {}, body: bytesOf(data) });
    return typeof data === "string" ? Buffer.from(body).toString() : body;
  }

  [Symbol.dispose](): void {
    for (const each of this.#open) each.end();
  }
}
