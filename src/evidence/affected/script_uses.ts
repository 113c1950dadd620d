/** What the cache keeps of a spec's coverage. */
import * as z from "zod";
import { asText } from "../../base/text.ts";
import type { Coverage } from "../../tab/driver.ts";
import type { ReadBlob } from "../canonical.ts";
import { type SpecRecord, wasCutOff } from "../record.ts";

const offset = z.number();

/** By URL, for the scripts whose every use was seen. */
export const scriptUsesSchema = z.record(
  z.string(),
  z.object({ length: offset, ran: z.array(offset), read: z.array(z.tuple([offset, offset])) }),
);

export type ScriptUses = z.infer<typeof scriptUsesSchema>;

function placesOf(piece: string, text: string): [number, number][] {
  const places: [number, number][] = [];
  for (let at = text.indexOf(piece); at >= 0; at = text.indexOf(piece, at + 1)) places.push([at, at + piece.length]);
  return places;
}

/** It has only URLs that the record has, and no text of a page's, so it holds no secret. */
export async function scriptUses(spec: SpecRecord, coverage: Coverage, readBlob: ReadBlob): Promise<ScriptUses> {
  const { scripts, readSources } = coverage;
  const responses = Map.groupBy(
    spec.responses.filter((each) => each.status !== 304 && !wasCutOff(each)),
    ({ url }) => url,
  );
  const uses = await Promise.all(scripts.map(async ({ url, length, ran }) => {
    const digests = new Set(responses.get(url)?.map(({ body }) => "digest" in body ? body.digest : undefined));
    const [digest] = digests;
    // The offsets could be those of either version.
    if (!digest || digests.size > 1) return [];
    const text = readSources.length ? asText(await readBlob(digest)) ?? "" : "";
    return [[url, { length, ran, read: readSources.flatMap((piece) => placesOf(piece, text)) }] as const];
  }));
  return Object.fromEntries(uses.flat());
}
