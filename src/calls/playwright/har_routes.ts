/** `routeFromHAR`, by the same reader and the same matching as `--replay`. */
import { dirname, join } from "node:path";
import * as z from "zod";
import { decodeText } from "../../base/text.ts";
import { readHar } from "../../network/har/read_har.ts";
import { Replayer } from "../../network/har/replayer.ts";
import { type Call, onTabOrContext } from "../core/call.ts";
import { readFile } from "../core/files.ts";
import { options, pattern } from "../core/parameters.ts";
import type { OnTabOrContext } from "../core/scope.ts";
import { addRoute } from "../core/shared/routes.ts";
import { toRegExp } from "./url_glob.ts";

const ATTACHMENT = /"_file"\s*:\s*"([^"\\/]+)"/g;

export const routeFromHAR: Call<OnTabOrContext> = onTabOrContext({
  effect: "sets",
  isLong: true,
  verb: "route from",
  parameters: {
    har: z.string(),
    options: options({
      url: pattern.optional(),
      notFound: z.enum(["abort", "fallback"]).default("abort"),
      update: z.literal(false, "tabspec does not update it: record with --record").optional(),
    }),
  },
  async run(scope, { har, options: { url = "", notFound } }) {
    const bytes = await readFile(scope, har, "read");
    const attachments = new Map<string, Uint8Array>();
    for (const [, name] of decodeText(bytes).matchAll(ATTACHMENT)) {
      attachments.set(name!, attachments.get(name!) ?? await readFile(scope, join(dirname(har), name!), "read"));
    }
    const recording = readHar(har, bytes, (name) => attachments.get(name) ?? new Uint8Array());
    const replayer = new Replayer(recording, {
      name: har,
      ignored: { params: [], fields: [] },
      recordedBase: recording.baseUrl,
      liveBase: recording.baseUrl && scope.context.baseUrl,
      secrets: scope.recorder.redactor,
      repeatsWrites: true,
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
