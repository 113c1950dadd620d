/** Keeps a reply within what a model's context can take. Every cut is marked. */
import { MiB } from "../../base/limits.ts";
import { plural } from "../../base/text.ts";
import type { Block } from "./replies.ts";

const MAX_IMAGES = 8;
/** Of base64, for all the images of a reply. */
const MAX_IMAGE_CHARS = 2 * MiB;
const SHOWN_TYPES = /^image\/(png|jpeg|webp|gif)$/;
const MARK_CHARS = 60;
export const MIN_OUTPUT_CHARS = 2000;
export const DEFAULT_OUTPUT_CHARS = 30_000;

function limitImages(blocks: Block[]): Block[] {
  const kept: Block[] = [];
  let [count, chars, dropped] = [0, 0, 0];
  let isJoining = false;
  for (const block of blocks) {
    if (typeof block === "string") {
      // Texts that only a dropped image parted become one, or there could be any number of blocks.
      kept.push(isJoining && typeof kept.at(-1) === "string" ? `${kept.pop()}\n${block}` : block);
      isJoining = false;
    } else if (count < MAX_IMAGES && chars + block.data.length <= MAX_IMAGE_CHARS && SHOWN_TYPES.test(block.mimeType)) {
      kept.push(block);
      count++;
      chars += block.data.length;
    } else {
      dropped++;
      isJoining = true;
    }
  }
  const rule = `a reply holds ${MAX_IMAGES}, in PNG, JPEG, WebP or GIF, and ${MAX_IMAGE_CHARS / MiB} MiB in all`;
  return dropped ? [...kept, `[… ${plural(dropped, "image")} cut: ${rule} …]`] : kept;
}

function cutMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const room = limit - MARK_CHARS;
  const head = Math.ceil(room * 0.75);
  const mark = `\n[… ${text.length - room} characters cut by the output limit …]\n`;
  return (text.slice(0, head) + mark + text.slice(text.length - (room - head))).toWellFormed();
}

/** The longest texts lose their middles, so a flood of output cannot push out the error after it. */
export function limitReply(blocks: Block[], maxChars: number): Block[] {
  const kept = limitImages(blocks);
  const lengths = kept.flatMap((block) => typeof block === "string" ? block.length : []).sort((a, b) => a - b);
  let [left, share] = [maxChars, maxChars];
  for (const [index, length] of lengths.entries()) {
    share = Math.floor(left / (lengths.length - index));
    if (length > share) break;
    left -= length;
  }
  return kept.map((block) => typeof block === "string" ? cutMiddle(block, share) : block);
}
