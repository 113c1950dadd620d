/** Turns a run's blobs into what a page can show safely. */
import { identify } from "../../base/digest.ts";
import { asText, decodeText } from "../../base/text.ts";
import { blobsOf } from "../../evidence/blobs.ts";
import { attemptsOf, type SpecRecord } from "../../evidence/record.ts";
import { blobPath } from "../../evidence/run_folder.ts";
import type { Preview, Previews, TextPreview } from "./model.ts";
import { transcriptOf } from "./transcript.ts";

const BODY_CHARS = 16 * 1024;
const SOURCE_CHARS = 256 * 1024;
const SPEC_CHARS = 4 * 1024 * 1024;
const HEX_BYTES = 64;
/** A step's blob is named inside a value, which the record's schema does not look into. */
const DIGEST = /^sha256:[0-9a-f]{64}$/;

/** By their first bytes, not by what a server claimed. SVG can hold scripts, so it stays text. */
const IMAGES: Record<string, RegExp> = {
  png: /^89504e470d0a1a0a/,
  jpg: /^ffd8ff/,
  gif: /^474946383[79]61/,
  webp: /^52494646.{8}57454250/,
};

/** Stores a picture where the page can load it. @returns Its URL. */
export type PublishImage = (bytes: Uint8Array, extension: string) => Promise<string>;

/** Lets the page load a text on demand. @param digest Of the blob that is this text, if any. @returns Its name. */
export type PublishText = (text: string, digest?: string) => Promise<string | undefined>;

function textPreview(text: string, limit: number): TextPreview {
  // A slice would keep the whole body in memory.
  return { kind: "text", text: structuredClone(text.slice(0, limit)), isCut: text.length > limit };
}

export class Previewer {
  /** The digests of blobs that were missing or damaged. */
  readonly damaged = new Set<string>();
  readonly #known = new Map<string, Preview>();

  constructor(readonly folder: string, readonly publish: PublishImage, readonly publishText: PublishText) {}

  async previewsOf(spec: SpecRecord): Promise<Previews> {
    const failureShots = [spec, ...spec.attempts ?? []].map(({ error }) => error?.screenshot);
    const digests = new Set([...blobsOf(spec).map(({ digest }) => digest), ...failureShots]);
    const frames = new Set(attemptsOf(spec).flatMap(({ sockets = [] }) => sockets.map(({ frames }) => frames.digest)));
    const previews: Previews = {};
    let chars = 0;
    for (const digest of digests) {
      if (typeof digest !== "string" || !DIGEST.test(digest)) continue;
      const kind = digest === spec.source?.digest ? "source" : frames.has(digest) ? "frames" : "body";
      const preview = this.#known.get(digest) ?? await this.#make(digest, kind);
      this.#known.set(digest, preview);
      if (preview.kind === "text" && (chars += preview.text.length) > SPEC_CHARS) continue;
      previews[digest] = preview;
    }
    return previews;
  }

  async #make(digest: string, kind: "source" | "frames" | "body"): Promise<Preview> {
    const bytes = await Deno.readFile(blobPath(this.folder, digest)).catch(() => undefined);
    if (!bytes || identify(bytes).digest !== digest) {
      this.damaged.add(digest);
      const state = bytes ? "does not match its digest" : "is missing from the run folder";
      return { kind: "unavailable", reason: `Blob ${digest.slice(7, 19)} ${state}.` };
    }
    if (kind === "source") return textPreview(decodeText(bytes), SOURCE_CHARS);
    if (kind === "frames") return this.#body(transcriptOf(decodeText(bytes)));
    const hex = bytes.subarray(0, HEX_BYTES).toHex();
    const extension = Object.keys(IMAGES).find((name) => IMAGES[name]!.test(hex));
    if (extension) return { kind: "image", url: await this.publish(bytes, extension) };
    const text = asText(bytes);
    if (text === undefined) return { kind: "binary", hex, isCut: bytes.length > HEX_BYTES };
    return this.#body(text, digest);
  }

  async #body(text: string, digest?: string): Promise<Preview> {
    const start = textPreview(text, BODY_CHARS);
    return start.isCut ? { ...start, whole: await this.publishText(text, digest) } : start;
  }
}
