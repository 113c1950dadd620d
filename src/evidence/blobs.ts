import type { Content } from "../base/digest.ts";
import type { BodyRecord, SpecRecord } from "./record.ts";

function contentOf(body: BodyRecord | undefined): Content[] {
  return !body ? [] : "missing" in body ? contentOf(body.partial) : [body];
}

/** Every blob that a spec's record names, and what it is. */
export function blobsOf(spec: SpecRecord): (Content & { what: string })[] {
  const label = (what: string, contents: Content[]) => contents.map(({ digest, size }) => ({ digest, size, what }));
  const isBlob = (value: unknown): value is { value: Content } =>
    (value as { $type?: string } | null)?.$type === "blob";
  return [
    ...label("the source", spec.source ? [spec.source] : []),
    ...spec.steps.flatMap(({ index, args, result }) =>
      label(`step ${index}`, [...args, result as unknown].filter(isBlob).map(({ value }) => value))
    ),
    ...spec.responses.flatMap(({ method, url, body, requestBody }) =>
      label(`${method} ${url}`, [...contentOf(body), ...contentOf(requestBody)])
    ),
    ...(spec.sockets ?? []).flatMap(({ url, frames }) => label(`the WebSocket ${url}`, [frames])),
    ...spec.downloads.flatMap(({ filename, body }) => label(`the download ${filename}`, contentOf(body))),
    ...label("a screenshot", spec.screenshots),
    ...label("the page states", spec.states ? [spec.states.pack, ...spec.states.texts] : []),
    ...label("the page states", Object.values(spec.earlierResources ?? {})),
    ...label("the film strip", spec.film ?? []),
    ...(spec.comparisons ?? []).flatMap(({ name, expected, actual, diff }) =>
      label(`the comparison ${name}`, [expected, actual, diff].flatMap(contentOf))
    ),
    ...(spec.attempts ?? []).flatMap(blobsOf),
    ...spec.writes.flatMap((write) => label(`the saved file ${write.path}`, [write])),
  ];
}
