/** Puts the record's styles, fonts and images in place of their URLs, so that a state needs no network. */
import type { PageState } from "../../../evidence/states/format.ts";
import type { Previews } from "../model.ts";
import type { ViewerHost } from "./host.ts";

const NOTHING = "data:,";
const MAX_IMPORT_DEPTH = 5;
const STRING = String.raw`"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'`;
const REFERENCE = new RegExp(
  String.raw`(@import\s*)?url\(\s*(?:${STRING}|([^"')\s]*))\s*\)|(@import\s*)(?:${STRING})`,
  "gi",
);
/** A URL in a `srcset`, and its width or density. */
const CHOICE = /([^\s,](?:\S*[^\s,])?)([^,]*)/g;

/** One spec's blobs, each loaded once. */
export class Blobs {
  readonly #loaded = new Map<string, Promise<string>>();

  constructor(readonly previews: Previews, readonly host: ViewerHost) {}

  base64(digest: string): Promise<string> {
    const preview = this.previews[digest];
    if (preview?.kind === "unavailable") return Promise.reject(new Error(preview.reason));
    if (!this.#loaded.has(digest)) this.#loaded.set(digest, this.host.loadBlob(digest));
    return this.#loaded.get(digest)!;
  }

  async bytes(digest: string): Promise<Uint8Array> {
    const text = atob(await this.base64(digest));
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    return bytes;
  }
}

function absolute(url: string, base: string): [address: string, hash: string] {
  if (!URL.canParse(url, base)) return ["", ""];
  const { href, hash } = new URL(url, base);
  return [href.split("#")[0]!, hash];
}

export class Resources {
  readonly #svgFiles = new Map<string, Promise<Document | undefined>>();

  constructor(readonly known: PageState["resources"], readonly blobs: Blobs) {}

  has(url: string, base: string): boolean {
    return url.startsWith("data:") || Object.hasOwn(this.known, absolute(url, base)[0]);
  }

  isPicture(url: string, base: string): boolean {
    return this.has(url, base) && /^(data:)?image\//.test(this.known[absolute(url, base)[0]]?.contentType ?? url);
  }

  /** @returns Nothing if the record lacks it. */
  svgFile(url: string, base: string, parser: DOMParser): Promise<Document | undefined> | undefined {
    const [address] = absolute(url, base);
    if (Object.hasOwn(this.known, address) && !this.#svgFiles.has(address)) {
      const parse = (bytes: Uint8Array) => this.blobs.host.parseSvg(new TextDecoder().decode(bytes), parser);
      this.#svgFiles.set(address, this.blobs.bytes(this.known[address]!.digest).then(parse, () => undefined));
    }
    return this.#svgFiles.get(address);
  }

  /** A URL that makes no request. */
  async url(url: string, base: string): Promise<string> {
    if (/^(data:|#)/.test(url)) return url;
    const [address, hash] = absolute(url, base);
    if (!this.has(url, base)) return hash && address === absolute("", base)[0] ? hash : NOTHING;
    const { digest, contentType } = this.known[address]!;
    const type = /^[\w.+-]+\/[\w.+-]+/.exec(contentType)?.[0] ?? "application/octet-stream";
    return await this.blobs.base64(digest).then((data) => `data:${type};base64,${data}${hash}`, () => NOTHING);
  }

  /** Only the choices that the page loaded, so that the browser takes one of those, at the same size. */
  async srcset(text: string, base: string): Promise<string> {
    const loaded = [...text.matchAll(CHOICE)].filter(([, url]) => this.has(url!, base));
    return (await Promise.all(loaded.map(async ([, url, size]) => await this.url(url!, base) + size))).join(", ");
  }

  async sheet(url: string, base: string, depth = 0): Promise<string> {
    const [address] = absolute(url, base);
    if (!Object.hasOwn(this.known, address) || depth > MAX_IMPORT_DEPTH) return "";
    const bytes = await this.blobs.bytes(this.known[address]!.digest).catch(() => undefined);
    return await this.css(new TextDecoder().decode(bytes), address, depth);
  }

  async css(text: string, base: string, depth = 0): Promise<string> {
    const replacements = await Promise.all([...text.matchAll(REFERENCE)].map(async ([whole, ...groups]) => {
      const url = groups[1] ?? groups[2] ?? groups[3] ?? groups[5] ?? groups[6] ?? "";
      if (/^(data:|#)/.test(url)) return whole;
      if (!groups[0] && !groups[4]) return `url("${await this.url(url, base)}")`;
      return `@import url("data:text/css;charset=utf-8,${encodeURIComponent(await this.sheet(url, base, depth + 1))}")`;
    }));
    let next = 0;
    // Without scripts no custom element is ever defined, and pages hide those that are not.
    return text.replace(REFERENCE, () => replacements[next++]!).replace(/(?<!\\):defined\b/g, ":is(*)");
  }
}
