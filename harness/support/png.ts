import sharp from "sharp";

/** Decodes an image. `at` names the colour of a pixel, for pages painted in pure colours. */
export async function decodeImage(bytes) {
  const { data, info } = await sharp(bytes).removeAlpha().raw().toBuffer({ resolveWithObject: true });
  const names = ["black", "blue", "lime", "cyan", "red", "magenta", "yellow", "white"];
  const at = (x, y) => {
    const start = (y * info.width + x) * info.channels;
    return names[data.subarray(start, start + 3).reduce((bits, value) => bits * 2 + Number(value > 127), 0)];
  };
  return { width: info.width, height: info.height, at };
}
