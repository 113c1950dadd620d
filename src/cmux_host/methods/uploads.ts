import { Buffer } from "node:buffer";
import { basename, isAbsolute } from "node:path";
import { lookup } from "mrmime";
import * as z from "zod";
import { type App, type Methods, onTab } from "../app.ts";
import type { Upload } from "../page/actions.ts";
import { RpcError } from "../rpc_error.ts";
import { LATE, within } from "../timing.ts";
import { selectorAction } from "./elements.ts";

const Paths = z.array(z.string().refine(isAbsolute)).max(128);
const MAX_BYTES = 32 * 1024 * 1024;

/** @returns Undefined unless all are plain files within the limit. */
async function read(paths: string[]): Promise<Upload[] | undefined> {
  const found = await Promise.all(paths.map((path) => Deno.stat(path)));
  if (found.some(({ isFile }) => !isFile) || found.reduce((sum, { size }) => sum + size, 0) > MAX_BYTES) return;
  return Promise.all(paths.map(async (path) => ({
    name: basename(path),
    type: lookup(path) ?? "application/octet-stream",
    base64: Buffer.from(await Deno.readFile(path)).toString("base64"),
  })));
}

async function uploadsOf(app: App, given: unknown): Promise<Upload[]> {
  const paths = Paths.safeParse(given).data;
  const uploads = paths && await within(app.timing.longScript, read(paths).catch(() => undefined));
  if (uploads === LATE) throw new RpcError("timeout", app.say("Timed out reading the files"));
  if (uploads) return uploads;
  throw new RpcError(
    "invalid_params",
    app.say("Give files as up to 128 absolute paths of readable files, 32 MiB in all"),
  );
}

export const UPLOAD_METHODS: Methods = {
  "browser.set_input_files": onTab(async (call) => {
    const uploads = await uploadsOf(call.app, call.params.fields.files);
    return selectorAction(call, "set_input_files", JSON.stringify(uploads));
  }),
};
