import type { RequestFacts } from "../messages.ts";
import { nodeBuiltin } from "./node_builtins.ts";
import { closedObject } from "./unknown_member.ts";

export function makeRequest({ url, method, headers, resourceType, body }: RequestFacts): object {
  const postData = () => body && new TextDecoder().decode(body);
  return closedObject("request", {
    url: () => url,
    method: () => method,
    headers: () => ({ ...headers }),
    allHeaders: () => Promise.resolve({ ...headers }),
    headerValue: (name: string) => Promise.resolve(headers[name.toLowerCase()] ?? null),
    resourceType: () => resourceType,
    isNavigationRequest: () => resourceType === "document",
    postData,
    postDataBuffer: () => body ? nodeBuiltin("node:buffer").Buffer.from(body) : null,
    postDataJSON() {
      if (!body) return null;
      const isForm = headers["content-type"]?.includes("x-www-form-urlencoded");
      return isForm ? Object.fromEntries(new URLSearchParams(postData())) : JSON.parse(postData()!);
    },
  });
}
