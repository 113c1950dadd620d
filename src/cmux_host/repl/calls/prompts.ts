/** Answers to dialogs and file choosers, and the ends of downloads. */
import { Buffer } from "node:buffer";
import { join } from "node:path";
import * as z from "zod";
import { NativeError } from "../native_error.ts";
import { type NativeCalls, onPage, onSession, onTab } from "./call.ts";

export const Files = z.array(z.object({ name: z.string(), mimeType: z.string().optional(), base64: z.string() }));

export const PROMPT_CALLS: NativeCalls = {
  "dialog.respond": onTab(
    { dialogId: z.string(), accept: z.boolean().default(false), promptText: z.string().optional() },
    ({ dialogs }, { dialogId, accept, promptText }, view) => {
      if (!dialogs.delete(dialogId)) throw new NativeError("not_found", `Dialog ${dialogId} is gone`);
      return view.answerDialog(dialogId, accept, promptText);
    },
  ),

  "filechooser.respond": onPage(
    { chooserId: z.string(), files: Files.default([]), cancel: z.boolean().optional() },
    async ({ choosers, tabs }, { chooserId, files, cancel }, view) => {
      if (!choosers.delete(chooserId)) throw new NativeError("not_found", `File chooser ${chooserId} is gone`);
      // They become real files, so their types go by their names.
      const paths = await Promise.all((cancel ? [] : files).map(async ({ name, base64 }) => {
        const folder = await Deno.makeTempDir({ dir: tabs.folder, prefix: "upload-" });
        const path = join(folder, name.replaceAll("/", "_").replace(/^\.*$/, "file"));
        await Deno.writeFile(path, Buffer.from(base64, "base64"));
        return path;
      }));
      await view.answerFileChooser(chooserId, paths);
    },
  ),

  "download.path": onSession({ downloadId: z.string() }, async ({ downloads }, { downloadId }) => {
    const path = await downloads.get(downloadId)?.promise;
    if (!path) throw new NativeError("not_found", `Download ${downloadId} did not complete`);
    return { path };
  }),
};
