import assert from "node:assert/strict";
import { comparePictures } from "./comparison.ts";
import { compose, decodePixels, encodePixels, paintOver, shrinkForDisplay } from "./images.ts";

const COLORS = { ".": [255, 255, 255], ",": [250, 250, 250], "#": [0, 0, 0], r: [255, 0, 0], p: [255, 127, 127] };

/** A picture from rows of letters. */
async function draw(...rows) {
  const data = new Uint8Array([...rows.join("")].flatMap((letter) => [...COLORS[letter], 255]));
  const size = { width: rows[0].length, height: rows.length };
  return { png: await encodePixels({ data, ...size }), ...size };
}

async function rowsOf(png) {
  const { data, width, height } = await decodePixels(png);
  const letterAt = (i) => Object.keys(COLORS).find((key) => COLORS[key].every((value, c) => data[i * 4 + c] === value));
  const letters = Array.from({ length: width * height }, (_, i) => letterAt(i) ?? "?").join("");
  return letters.match(new RegExp(`.{${width}}`, "g"));
}

Deno.test("compose() lays later tiles on top, and cuts what sticks out", async () => {
  const [black, red] = [await draw("##", "##"), await draw("rr", "rr")];
  const tiles = [[black, -1, -1], [black, 2, 0], [red, 3, 1], [red, 9, 0]];
  const png = await compose(tiles.map(([{ png }, left, top]) => ({ png, left, top })), 4, 3);
  assert.deepEqual(await rowsOf(png), ["#.##", "..#r", "...r"]);
});

Deno.test("a mask covers every pixel that it touches, and does not wrap around the edge", async () => {
  const { png } = await draw("....", "....", "....");
  const boxes = [{ x: 0.5, y: -3, width: 1, height: 3.2 }, { x: 3, y: 1, width: 9, height: 1 }];
  assert.deepEqual(await rowsOf(await paintOver(png, boxes, "red")), ["rr..", "...r", "...."]);
  assert.deepEqual(await rowsOf(await paintOver(png, boxes, "#ff000080")), ["pp..", "...p", "...."]);
  await assert.rejects(paintOver(png, boxes, "reddish"), { message: 'maskColor "reddish" is not a colour' });
});

Deno.test("a picture for a model is left alone if small, and otherwise shrunk in proportion", async () => {
  const small = await draw("#.");
  assert.deepEqual(await shrinkForDisplay(small), { bytes: small.png, mimeType: "image/png" });
  const { bytes, mimeType } = await shrinkForDisplay(await draw(...Array(8).fill(".".repeat(2048))));
  const { width, height } = await decodePixels(bytes);
  assert.deepEqual([mimeType, width, height], ["image/jpeg", 1024, 4]);
});

Deno.test("pictures are the same within the stricter of the two limits", async () => {
  const [expected, actual] = [await draw(".....", "....."), await draw("#....", "....#")];
  for (
    const [tolerance, isSame] of [
      [{}, false],
      [{ maxDiffPixels: 2 }, true],
      [{ maxDiffPixels: 1 }, false],
      [{ maxDiffPixelRatio: 0.2 }, true],
      [{ maxDiffPixels: 5, maxDiffPixelRatio: 0.1 }, false],
      [{ maxDiffPixels: 5, maxDiffPixelRatio: 0 }, false],
    ]
  ) {
    const found = await comparePictures(expected, actual, tolerance);
    assert.deepEqual([found.isSame, found.differentPixels], [isSame, 2], JSON.stringify(tolerance));
  }
  const { drawDiff } = await comparePictures(expected, actual, {});
  assert.deepEqual(await rowsOf((await drawDiff()).png), ["r....", "....r"]);
});

Deno.test("a faint change of colour counts only under a lower threshold", async () => {
  const [expected, actual] = [await draw(".."), await draw(",,")];
  assert.equal((await comparePictures(expected, actual, {})).isSame, true);
  assert.equal((await comparePictures(expected, actual, { threshold: 0 })).differentPixels, 2);
});

Deno.test("pictures of different sizes are never the same, and their diff holds both", async () => {
  const found = await comparePictures(await draw("..."), await draw("..", ".."), { maxDiffPixelRatio: 1 });
  const { width, height } = await found.drawDiff();
  assert.deepEqual([found.isSame, width, height], [false, 3, 2]);
});
