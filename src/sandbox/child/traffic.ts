/** The members of requests and responses that answer from what the host has already told. */
import type { RequestFacts, ResponseFacts } from "../../protocol/objects.ts";
import { nodeBuffer } from "./node_builtins.ts";

function headerReaders(headers: () => Record<string, string>): Record<string, unknown> {
  return {
    headers: () => ({ ...headers() }),
    allHeaders: () => Promise.resolve({ ...headers() }),
    headerValue: (name: string) => Promise.resolve(headers()[name.toLowerCase()] ?? null),
    headersArray: () =>
      Object.entries(headers()).flatMap(([name, all]) => all.split("\n").map((value) => ({ name, value }))),
  };
}

export function postDataOf({ body }: RequestFacts): string | undefined {
  return body && new TextDecoder().decode(body);
}

export function requestMembers(facts: RequestFacts): Record<string, unknown> {
  const { resourceType } = facts;
  return {
    url: () => facts.url,
    method: () => facts.method,
    ...headerReaders(() => facts.headers),
    resourceType: () => resourceType,
    isNavigationRequest: () => resourceType === "document",
    postData: () => postDataOf(facts),
    postDataBuffer: () => facts.body ? nodeBuffer().from(facts.body) : null,
    postDataJSON() {
      const text = postDataOf(facts);
      if (text === undefined) return null;
      const isForm = facts.headers["content-type"]?.includes("x-www-form-urlencoded");
      return isForm ? Object.fromEntries(new URLSearchParams(text)) : JSON.parse(text);
    },
  };
}

export function responseMembers(facts: ResponseFacts): Record<string, unknown> {
  const { url, status, unseen } = facts;
  const known = <T>(what: string, value: T, isKnown = !unseen): T => {
    if (isKnown) return value;
    throw new Error(`Cannot read the ${what} of ${url}: ${unseen}`);
  };
  const knownStatus = () => known("status", status, !unseen || status > 0);
  return {
    url: () => url,
    status: knownStatus,
    statusText: () => known("status text", facts.statusText),
    ok: () => knownStatus() >= 200 && status < 300,
    ...headerReaders(() => known("headers", facts.headers)),
    fromServiceWorker: () => facts.fromServiceWorker,
  };
}
