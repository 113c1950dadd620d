/** Reads page states back. It knows nothing of files, so a browser can use it too. */
import { gunzipSync, strFromU8 } from "fflate";
import type { Content } from "../../base/digest.ts";
import type { SpecRecord, StateRef } from "../record.ts";
import {
  type FilmFrame,
  type PageState,
  type StateDocument,
  type StateNode,
  type StatePack,
  STATES_FORMAT,
  type StoredDocument,
} from "./format.ts";

export type ReadBlob = (digest: string) => Promise<Uint8Array>;

const MAX_REDIRECTS = 20;

function isContent(value: unknown): value is Content {
  return typeof value === "object" && value !== null;
}

export function resourcesOf({ responses }: Pick<SpecRecord, "responses">): PageState["resources"] {
  const resources = new Map<string, PageState["resources"][string]>();
  const redirects = new Map<string, string>();
  for (const { url, type, status, headers, body } of responses) {
    const contentType = headers["content-type"] ?? "";
    if (status >= 300 && status < 400 && headers.location) redirects.set(url, `${URL.parse(headers.location, url)}`);
    const isWanted = /^(stylesheet|font|image)$/.test(type) || /^(text\/css|font\/|image\/)/.test(contentType);
    if (isWanted && status < 300 && "digest" in body) resources.set(url, { ...body, contentType });
  }
  for (const [from, first] of redirects) {
    let to = first;
    for (let hops = 0; hops < MAX_REDIRECTS && redirects.has(to); hops++) to = redirects.get(to)!;
    if (resources.has(to)) resources.set(from, resources.get(to)!);
  }
  return Object.fromEntries(resources);
}

/** @param ref A step's `snapshots.before` or `snapshots.after`, or an error's `state`, of this attempt at a spec. */
export async function readState(
  spec: Pick<SpecRecord, "states" | "responses">,
  ref: StateRef,
  readBlob: ReadBlob,
): Promise<PageState | { leftOut: string }> {
  if ("leftOut" in ref) return ref;
  if (!spec.states) return { leftOut: "the record has no page states" };
  const unzip = async ({ digest }: Content) => strFromU8(gunzipSync(await readBlob(digest)));
  const pack: StatePack = JSON.parse(await unzip(spec.states.pack));
  if (pack.format !== STATES_FORMAT) return { leftOut: "a newer tabspec stored it" };
  const state = pack.states[ref.state];
  if (!state) return { leftOut: "the record does not have it" };

  const texts = new Map<string, Promise<string>>();
  const filling: Promise<unknown>[] = [];
  const fill = (holder: Record<string, unknown>) => {
    for (const [key, value] of Object.entries(holder)) {
      if (!isContent(value)) continue;
      if (!texts.has(value.digest)) texts.set(value.digest, unzip(value));
      filling.push(texts.get(value.digest)!.then((text) => holder[key] = text));
    }
    return holder;
  };
  const nodeAt = (index: number): StateNode => {
    const { childNodes, attributes, ...own } = pack.nodes[index]!;
    return Object.assign(
      fill(own),
      attributes && { attributes: fill({ ...attributes }) },
      childNodes && { childNodes: childNodes.map(nodeAt) },
    ) as unknown as StateNode;
  };
  const documentOf = ({ node, frames, ...rest }: StoredDocument): StateDocument => ({
    ...rest,
    node: nodeAt(node),
    frames: Object.fromEntries(Object.entries(frames).map(([id, inner]) => [id, documentOf(inner)])),
  });
  const { aria, document: stored, ...rest } = state;
  const document = documentOf(stored);
  await Promise.all(filling);
  return { ...rest, document, ariaSnapshot: pack.ariaSnapshots[aria]!, resources: resourcesOf(spec) };
}

/** Oldest first. Each frame shows the page until the next. */
export function filmOf({ film = [] }: Pick<SpecRecord, "film">): FilmFrame[] {
  return film;
}
