import type { RequestFacts } from "../messages.ts";
import { nodeBuiltin } from "./node_builtins.ts";
import { closedObject } from "./unknown_member.ts";

export function headerReaders(headers: () => Record<string, string>): Record<string, unknown> {
  return {
    headers: () => ({ ...headers() }),
    allHeaders: () => Promise.resolve({ ...headers() }),
    headerValue: (name: string) => Promise.resolve(headers()[name.toLowerCase()] ?? null),
    headersArray: () =>
      Object.entries(headers()).flatMap(([name, all]) => all.split("\n").map((value) => ({ name, value }))),
  };
}

/** @param response Only in Playwright's dialect. */
export function makeRequest(
  { url, method, headers, resourceType, body, failure }: RequestFacts,
  response?: () => Promise<unknown>,
): object {
  const postData = () => body ? new TextDecoder().decode(body) : response && null;
  return closedObject("request", {
    url: () => url,
    method: () => method,
    ...headerReaders(() => headers),
    ...response && { response, failure: () => failure === undefined ? null : { errorText: failure } },
    resourceType: () => resourceType,
    isNavigationRequest: () => resourceType === "document",
    postData,
    postDataBuffer: () => body ? nodeBuiltin("node:buffer").Buffer.from(body) : null,
    postDataJSON() {
      if (!body) return null;
      const isForm = headers["content-type"]?.includes("x-www-form-urlencoded");
      return isForm ? Object.fromEntries(new URLSearchParams(postData()!)) : JSON.parse(postData()!);
    },
  });
}
