/** Reading and saving the bodies of responses and downloads. */
import * as z from "zod";
import { TabspecError } from "../../../base/errors.ts";
import { decodeBody } from "../../../base/text.ts";
import type { Body, Exchange } from "../../../tab/driver.ts";
import { type Call, declarer, onDownload } from "../call.ts";
import { checkWritable, parseJson, saveFile } from "../files.ts";
import { onlyTime } from "../parameters.ts";
import type { CallScope, OnDownload, OnResponse } from "../scope.ts";

export async function bytesOf({ progress }: CallScope, arriving: Promise<Body>): Promise<Uint8Array> {
  progress.obstacle = {
    reason: "it has not finished arriving",
    next: "A stream has no end to wait for. Check what the page shows instead",
  };
  const body = await progress.race(arriving);
  if ("missing" in body) throw new TabspecError(`it is not available: ${body.reason}`);
  return body.bytes;
}

/** The record keeps what it has of it. */
export function discardBody(exchange: Exchange): void {
  exchange.body = Promise.resolve({ missing: "lost", reason: "the response was disposed of" });
}

type BodyCalls<Scope> = Record<"bytes" | "body" | "buffer" | "json" | "text", Call<Scope>>;

function bodyCalls<Scope extends CallScope>(
  of: (scope: Scope) => { body: Promise<Body>; type?: string },
): BodyCalls<Scope> {
  const reading = (convert: (bytes: Uint8Array, type?: string) => unknown) =>
    declarer<Scope>()({
      effect: "reads",
      isLong: true,
      verb: "read the body of",
      parameters: { options: onlyTime },
      run: async (scope) => convert(await bytesOf(scope, of(scope).body), of(scope).type),
    });
  const bytes = reading((bytes) => bytes);
  const buffer = { ...bytes, givesBuffer: true } as const;
  return { bytes, body: buffer, buffer, json: reading((bytes) => parseJson(bytes)), text: reading(decodeBody) };
}

export const RESPONSE_BODY: BodyCalls<OnResponse> = bodyCalls(({ exchange }) => ({
  body: exchange.body,
  type: exchange.response?.headers["content-type"],
}));

export const DOWNLOAD_BODY: BodyCalls<OnDownload> = bodyCalls(({ download }) => download);

export const saveAs: Call<OnDownload> = onDownload({
  effect: "sets",
  isLong: true,
  verb: "save",
  parameters: { path: z.string(), options: onlyTime },
  async run(scope, { path }) {
    const real = checkWritable(scope.workspace, path);
    await saveFile(scope, real, await bytesOf(scope, scope.download.body));
  },
});
