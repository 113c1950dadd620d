/** The top document's log, kept until the driver confirms it, and handed on to the next document. */
import { encodeValue } from "../../base/value_codec.ts";
import { apply, quietly } from "./natives.ts";
import { type Cursors, type Line, MAIL_CHARS, type Stream } from "./wire.ts";

const STASH = "__tabspecStash";
const MAX_UNREAD_CHARS = 128 * 1024 * 1024;
const { parse, stringify } = JSON;
const { slice, charCodeAt } = String.prototype;
const replace = RegExp.prototype[Symbol.replace];
const NON_ASCII = /[\x7f-\uffff]/g;
const random = crypto.getRandomValues.bind(crypto);
const Words = Uint32Array;

function toAscii(json: string): string {
  const escape = (char: string) => `\\u${apply(slice, (0x10000 + apply(charCodeAt, char, [0])).toString(16), [1])}`;
  return apply(replace, NON_ASCII, [json, escape]);
}

export function newId(): string {
  const words = random(new Words(2));
  return `${words[0]}x${words[1]}`;
}

export class Mailbox {
  #streams: Stream[] = [];
  #waiting: { length: number; onHeard(): void }[] = [];

  constructor(readonly onPost: () => void) {}

  get doc(): string {
    return this.#streams[this.#streams.length - 1]!.doc;
  }

  /** Begins a document, also one that comes back from the history's cache. Takes the stash before the page can see it. */
  open(): void {
    let stashed = quietly(() => sessionStorage.getItem(STASH));
    quietly(() => sessionStorage.removeItem(STASH));
    if (apply(slice, name, [0, STASH.length]) === STASH) {
      const carried = parse(apply(slice, name as unknown as string, [STASH.length]));
      self.name = carried.name;
      stashed = carried.stash;
    }
    this.#streams = quietly(() => parse(stashed!)) ?? [];
    this.#streams[this.#streams.length] = { doc: newId(), start: 0, text: "" };
  }

  /** Storage reaches the next document of this origin. The window's name reaches others, where the engine keeps it. */
  stash(): void {
    const stash = this.#unread(Infinity);
    if (stash === "[]") return;
    quietly(() => sessionStorage.setItem(STASH, stash));
    self.name = `${STASH}{"name":${stringify(self.name)},"stash":${stringify(stash)}}`;
  }

  post(line: Line): void {
    const own = this.#streams[this.#streams.length - 1]!;
    if (own.text.length > MAX_UNREAD_CHARS && line.type !== "result") return;
    own.text += `${toAscii(encodeValue(line))}\n`;
    this.onPost();
  }

  /** Calls back once the driver has confirmed all that has been posted so far. */
  whenHeard(onHeard: () => void): void {
    const { start, text } = this.#streams[this.#streams.length - 1]!;
    this.#waiting[this.#waiting.length] = { length: start + text.length, onHeard };
  }

  /** @returns What lies past `cursors`, as JSON. */
  read(cursors: Cursors): string {
    for (let i = 0; i < this.#streams.length; i++) {
      const stream = this.#streams[i]!;
      const confirmed = (cursors[stream.doc] ?? 0) - stream.start;
      if (!(confirmed > 0)) continue;
      stream.text = apply(slice, stream.text, [confirmed]);
      stream.start += confirmed;
    }
    const waiting = this.#waiting;
    this.#waiting = [];
    for (let i = 0; i < waiting.length; i++) {
      if (waiting[i]!.length <= cursors[this.doc]!) waiting[i]!.onHeard();
      else this.#waiting[this.#waiting.length] = waiting[i]!;
    }
    return this.#unread(MAIL_CHARS);
  }

  #unread(room: number): string {
    let json = "";
    for (let i = 0; i < this.#streams.length && room > 0; i++) {
      const { doc, start, text } = this.#streams[i]!;
      if (text) json += `${json && ","}${encodeValue({ doc, start, text: apply(slice, text, [0, room]) })}`;
      room -= text.length;
    }
    return `[${json}]`;
  }
}
