/** Draws refs on a picture. It is done here, so the page sees nothing of it, and with glyphs of our own, so no font is needed. */
import type { Box } from "../page/protocol.ts";
import type { RefBox } from "../page/ref_boxes.ts";
import { decodePixels, encodePixels, type Pixels } from "./images.ts";

type Color = readonly [number, number, number];

const COLORS: Color[] = [[200, 0, 40], [0, 80, 200], [0, 115, 50], [130, 30, 170]];
const WHITE: Color = [255, 255, 255];
const GLYPH = { width: 4, height: 6 };
/** A hexadecimal digit for each row of dots. */
const GLYPHS: Record<string, string> = {
  e: "069f87",
  0: "699996",
  1: "262227",
  2: "69124f",
  3: "e1611e",
  4: "26aaf2",
  5: "f8e11e",
  6: "68e996",
  7: "f12244",
  8: "696996",
  9: "699716",
};

function fill({ data, width, height }: Pixels, box: Box, color: Color): void {
  const pixel = [...color, 255];
  for (let y = Math.max(0, box.y); y < Math.min(height, box.y + box.height); y++) {
    for (let x = Math.max(0, box.x); x < Math.min(width, box.x + box.width); x++) data.set(pixel, (y * width + x) * 4);
  }
}

function outline(pixels: Pixels, box: Box, line: number, color: Color): void {
  for (const y of [box.y, box.y + box.height - line]) fill(pixels, { ...box, y, height: line }, color);
  for (const x of [box.x, box.x + box.width - line]) fill(pixels, { ...box, x, width: line }, color);
}

function write(pixels: Pixels, text: string, label: Box, dot: number): void {
  for (const [place, character] of [...text].entries()) {
    for (const [row, digit] of [...GLYPHS[character]!].entries()) {
      for (let column = 0; column < GLYPH.width; column++) {
        if (!(parseInt(digit, 16) & (8 >> column))) continue;
        const [x, y] = [label.x + (1 + place * (GLYPH.width + 1) + column) * dot, label.y + (1 + row) * dot];
        fill(pixels, { x, y, width: dot, height: dot }, WHITE);
      }
    }
  }
}

function overlaps(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

/** At a corner of `box` that no other label has, and outside it if that can be, so that its text stays readable. */
function placeLabel(box: Box, width: number, height: number, picture: Pixels, taken: Box[]): Box {
  const places = [box.y - height, box.y, box.y + box.height].flatMap((y) =>
    [box.x, box.x + box.width - width].map((x) => ({
      x: Math.max(0, Math.min(x, picture.width - width)),
      y: Math.max(0, Math.min(y, picture.height - height)),
      width,
      height,
    }))
  );
  return places.find((place) => !taken.some((other) => overlaps(place, other))) ?? places[0]!;
}

/**
 * @param refs With boxes in the picture's pixels. Those outside it are left out.
 * @param scale The picture's pixels for each CSS pixel.
 */
export async function drawRefs(png: Uint8Array, refs: RefBox[], scale: number): Promise<Uint8Array> {
  const pixels = await decodePixels(png);
  const line = Math.max(1, Math.round(scale));
  const dot = 2 * line;
  const shown = refs.filter(({ box }) => overlaps(box, { x: 0, y: 0, width: pixels.width, height: pixels.height }))
    .map(({ ref, box: { x, y, width, height } }) => ({
      text: `e${ref}`,
      color: COLORS[ref % COLORS.length]!,
      box: { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) },
    }));
  for (const { box, color } of shown) outline(pixels, box, dot, color);
  const taken: Box[] = [];
  for (const { text, box, color } of shown) {
    const label = placeLabel(box, (text.length * (GLYPH.width + 1) + 1) * dot, (GLYPH.height + 2) * dot, pixels, taken);
    taken.push(label);
    fill(pixels, label, color);
    write(pixels, text, label, dot);
  }
  return await encodePixels(pixels);
}
