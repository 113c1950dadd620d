import { Buffer } from "node:buffer";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { removeQuietly } from "../../base/cleanup.ts";
import { type Call, type Methods, onTab, type Result } from "../app.ts";
import { sourceOf } from "../operations.ts";
import { PANE_SIZE } from "../presentation.ts";
import { notSupported, RpcError } from "../rpc_error.ts";
import { hasDocument } from "../scripts.ts";
import { LATE, within } from "../timing.ts";

const MAX_SIDE = 4096;
const KEPT_SCREENSHOTS = 50;
const CAPTURE_ATTEMPTS = 2;

async function keep({ app, surface }: Call, png: Uint8Array): Promise<Result> {
  const folder = join(app.folder, "cmux-browser-screenshots");
  await Deno.mkdir(folder, { recursive: true });
  const timeOf = (name: string) => Number(name.split("-")[2]);
  const names = (await Array.fromAsync(Deno.readDir(folder), ({ name }) => name)).sort((a, b) => timeOf(b) - timeOf(a));
  await Promise.all(names.slice(KEPT_SCREENSHOTS).map((name) => removeQuietly(join(folder, name))));
  const path = join(folder, `surface-${surface.id.slice(0, 8)}-${Date.now()}-${crypto.randomUUID().slice(0, 8)}.png`);
  await Deno.writeFile(path, png);
  return { path, url: pathToFileURL(path).href };
}

/** @returns Undefined if the page changed during each attempt. */
async function capture(call: Call): Promise<Uint8Array | undefined> {
  const { app, tab } = call;
  await hasDocument(call);
  const view = await tab.view;
  if (!app.dialect.verifiesScreenshots) return view.snapshot();
  if (++tab.screenshotCount <= app.screenshotMismatches) return undefined;
  // A page that does not answer is not held against its picture.
  const sample = async () => {
    const result = await within(app.timing.probe, view.call(`return ${sourceOf(["sample"])}`, "isolated"));
    return result !== LATE && result.ok && result.json;
  };
  for (let attempt = 0; attempt < CAPTURE_ATTEMPTS; attempt++) {
    const before = await sample();
    const png = await view.snapshot();
    if (!before || (await sample() || before) === before) return png;
  }
}

const setViewport = onTab(async ({ app, params, tab }) => {
  const side = (name: string) => {
    const pixels = params.integer(name) ?? 0;
    if (pixels >= 1 && pixels <= MAX_SIDE) return pixels;
    throw new RpcError("invalid_params", app.say(`Viewport width and height must be integers from 1 to ${MAX_SIDE}`));
  };
  const isNative = params.boolean("reset") || params.string("mode") === "native";
  const resizing = tab.resize(isNative ? undefined : { width: side("width"), height: side("height") });
  const { width, height } = tab.size;
  // cmux resizes a view without asking its page, so a hung one must not hold up the answer.
  await within(app.timing.script, resizing);
  const scale = isNative ? 1 : Math.min(PANE_SIZE.width / width, PANE_SIZE.height / height);
  return {
    mode: isNative ? "native" : "emulated",
    width,
    height,
    display_width: width * scale,
    display_height: height * scale,
    scale,
    exact: true,
    pane_resized: false,
    presentation: isNative ? "native" : "aspect_fit",
  };
});

export const DISPLAY_METHODS: Methods = {
  "browser.screenshot": onTab(async (call) => {
    const { app, tab } = call;
    if (tab.isCapturing) throw new RpcError("internal_error", "Failed to capture snapshot");
    tab.isCapturing = true;
    const png = await within(app.timing.screenshot, capture(call)).finally(() => tab.isCapturing = false);
    if (png === LATE) throw new RpcError("timeout", "Timed out waiting for snapshot");
    if (!png) throw new RpcError("screenshot_mismatch", "The screenshot did not match the page");
    return { png_base64: Buffer.from(png).toString("base64"), ...await keep(call, png).catch(() => ({})) };
  }),

  "browser.viewport.set": (app, params) =>
    app.dialect.setsViewport
      ? setViewport(app, params)
      : notSupported("browser.viewport.set", "WKWebView has no viewport emulation"),
};
