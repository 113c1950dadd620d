/** Screenshots, and their comparison with baselines. */
import type { Box, OneOrMany, Selector, TimeOptions } from "./values.d.ts";

export interface PictureOptions extends TimeOptions {
  fullPage?: boolean;
  /** A part of the viewport, or with `fullPage` of the page. */
  clip?: Box;
  /** All that these match is painted over. */
  mask?: readonly Selector[];
  maskColor?: string;
  animations?: "disabled" | "allow";
  caret?: "hide" | "initial";
  /** `css` gives one pixel for each CSS pixel, whatever the display. */
  scale?: "css" | "device";
  /** Where the page paints nothing, the picture is transparent. */
  omitBackground?: boolean;
}

export interface ScreenshotOptions extends PictureOptions {
  selector?: Selector;
  /** CSS for the picture only. */
  style?: string;
  /** A `.png`, `.jpg` or `.webp` file in the workspace. */
  save?: string;
  /** The same as `save`. */
  path?: string;
  /** In a script: outlines what can be acted on, and labels each with its ref. The page is not touched. */
  annotate?: boolean;
  /** Displays nothing. */
  silent?: boolean;
  type?: "png" | "jpeg" | "webp";
  /** From 0 to 100, for JPEG and WebP. */
  quality?: number;
}

export interface Screenshot {
  /** Where the file is. */
  dest: string;
  mimeType: string;
  /** The size of the file. */
  bytes: number;
  width: number;
  height: number;
}

export interface BaselineOptions extends PictureOptions {
  /** CSS files in the workspace, applied for the picture only. */
  stylePath?: OneOrMany<string>;
  /** How far apart, from 0 to 1, two colours may be and count as the same. By default 0.2. */
  threshold?: number;
  maxDiffPixels?: number;
  maxDiffPixelRatio?: number;
}
