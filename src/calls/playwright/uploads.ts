/** Files that a test gives to a page. */
import { globSync } from "tinyglobby";
import * as z from "zod";
import { TabspecError } from "../../base/errors.ts";
import { statOf } from "../../base/stat_of.ts";
import type { Upload } from "../../page/fields.ts";
import * as actions from "../../tab/actions.ts";
import { controlOf } from "../../tab/control.ts";
import { elementScript } from "../../tab/page_link.ts";
import { type Call, onTab } from "../core/call.ts";
import { readUploads } from "../core/files.ts";
import { onlyTime, options, point } from "../core/parameters.ts";
import type { OnTab } from "../core/scope.ts";
import { oneOrMore } from "./adapt.ts";

export const filePayload = z.strictObject({ name: z.string(), mimeType: z.string(), buffer: z.instanceof(Uint8Array) });
const files = oneOrMore(z.union([z.string(), filePayload], "expected a path or { name, mimeType, buffer }"));

export async function uploadsOf(scope: OnTab, given: z.output<typeof files>): Promise<Upload[]> {
  const uploads = [];
  for (const file of given) {
    if (typeof file === "string") uploads.push(...await readUploads(scope, [file]));
    else uploads.push({ name: file.name, type: file.mimeType, bytes: new Uint8Array(file.buffer) });
  }
  return uploads;
}

/** Only the browser can give files their paths, so it reads the folder itself once we have let each file pass. */
async function uploadFolder(scope: OnTab, path: string): Promise<void> {
  const { tab, progress, target, workspace, recorder } = scope;
  const real = workspace.resolve(path, "read", "upload");
  const inside = globSync("**", { cwd: real, dot: true, absolute: true });
  if (!inside.length) throw new TabspecError("the folder has no files");
  await readUploads(scope, inside);
  recorder.record.unrepeatable ??= "it uploads a folder";
  const { frameId, value: key } = await tab.elements.on(progress, target, "folderInput");
  await controlOf(tab.driver).uploadFolder(progress, frameId, elementScript(frameId, key).expression, real);
}

export const setInputFiles: Call<OnTab> = onTab({
  effect: "acts",
  verb: "upload to",
  parameters: { files, options: onlyTime },
  async run(scope, { files }) {
    const { tab, progress, target, workspace } = scope;
    const folder = files.find((file) => typeof file === "string" && statOf(workspace.absolute(file))?.isDirectory);
    if (!folder) return await actions.upload(tab, progress, target, await uploadsOf(scope, files));
    if (files.length > 1) throw new TabspecError("a folder must be the only path");
    await uploadFolder(scope, folder as string);
  },
});

export const drop: Call<OnTab> = onTab({
  effect: "acts",
  verb: "drop on",
  parameters: {
    payload: z.strictObject({ files: files.optional(), data: z.record(z.string(), z.string()).optional() })
      .refine(({ files, data }) => files || data, 'expected at least one of "files" or "data"'),
    options: options({ position: point.optional() }),
  },
  async run(scope, { payload: { files = [], data = {} }, options }) {
    await scope.tab.elements.on(
      scope.progress,
      scope.target,
      "drop",
      await uploadsOf(scope, files),
      data,
      options.position,
    );
  },
});
