/** `routeFromHAR`, by the same reader and the same matching as `--replay`. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { decodeText } from "../../base/text.ts";
import { readHar } from "../../network/har/read_har.ts";
import { Replayer } from "../../network/har/replayer.ts";
import type { Archive } from "../../network/har/write_archive.ts";
import { isZip, unpack } from "../../network/har/zip.ts";
import { type Call, onTabOrContext } from "../core/call.ts";
import { readFile } from "../core/files.ts";
import { flag, options, pattern } from "../core/parameters.ts";
import type { OnTabOrContext } from "../core/scope.ts";
import { addRoute } from "../core/shared/routes.ts";
import { harMode, recordHar } from "./har_files.ts";
import { toRegExp } from "./url_glob.ts";

const ATTACHMENT = /"_file"\s*:\s*"([^"\\/]+)"/g;

async function openArchive(scope: OnTabOrContext, path: string): Promise<Archive> {
  const har = await readFile(scope, path, "read");
  if (isZip(har)) return unpack(har);
  const attachments = new Map<string, Uint8Array>();
  for (const [, name] of decodeText(har).matchAll(ATTACHMENT)) {
    attachments.set(name!, attachments.get(name!) ?? await readFile(scope, join(dirname(path), name!), "read"));
  }
  return { har, attachments };
}

export const routeFromHAR: Call<OnTabOrContext> = onTabOrContext({
  effect: "sets",
  isLong: true,
  verb: "route from",
  parameters: {
    har: z.string(),
    options: options({
      url: pattern.optional(),
      notFound: z.enum(["abort", "fallback"]).default("abort"),
      update: flag,
      updateContent: z.enum(["embed", "attach"]).default("attach"),
      updateMode: harMode.default("minimal"),
    }),
  },
  async run(scope, { har, options: { url = "", notFound, update, updateContent, updateMode } }) {
    if (update) return recordHar(scope, { path: har, content: updateContent, mode: updateMode, urlFilter: url });
    const { har: bytes, attachments } = await openArchive(scope, har);
    const recording = readHar(har, bytes, (name) => {
      if (attachments.has(name)) return attachments.get(name)!;
      throw new Error(`${name} is not beside it`);
    });
    const replayer = new Replayer(recording, {
      name: har,
      ignored: { params: [], fields: [] },
      recordedBase: recording.baseUrl,
      liveBase: recording.baseUrl && scope.context.baseUrl,
      secrets: scope.recorder.redactor,
      repeatsWrites: true,
      choosesByHeaders: true,
    });
    addRoute(scope, toRegExp(scope, url), {
      handler: "",
      timesLeft: Infinity,
      async decide(request) {
        const answer = await Promise.try(() => replayer.answer(request)).catch(() => undefined);
        if (answer?.kind === "fulfill" || answer?.kind === "abort") return { ...answer, by: "route" };
        return notFound === "fallback" ? { kind: "fallback" } : { kind: "abort", by: "route", code: "failed" };
      },
    });
    await scope.network.intercept(scope.progress, scope.context);
  },
});
