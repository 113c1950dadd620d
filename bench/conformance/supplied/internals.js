// Stands for the few helpers that the tests import from Playwright's own build.
import { createServer as createHttpServer } from "node:http";
import { createServer as createHttpsServer } from "node:https";
import pixelmatch from "pixelmatch";
import { PNG } from "pngjs";

function comparePictures(actual, expected, { threshold, maxDiffPixels = 0 }) {
  const [a, b] = [actual, expected].map((bytes) => PNG.sync.read(bytes));
  const count = a.width === b.width && a.height === b.height
    ? pixelmatch(a.data, b.data, undefined, a.width, a.height, { threshold })
    : Infinity;
  return count > maxDiffPixels ? { errorMessage: `${count} pixels differ` } : null;
}

function ManualPromise() {
  const { promise, resolve, reject } = Promise.withResolvers();
  return Object.assign(promise, { resolve, reject });
}

export const utils = { createHttpServer, createHttpsServer, getComparator: () => comparePictures };
export const iso = { ManualPromise };
export const server = {};
export const tools = {};
export { PNG };
