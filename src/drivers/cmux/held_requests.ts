/** Decides the fetch and XHR calls that the page holds back, since cmux cannot intercept anything. */
import { encodeValue } from "../../base/value_codec.ts";
import { headerAsBytes } from "../../network/header_bytes.ts";
import type { Release } from "../../page/cmux/wire.ts";
import type { Exchange } from "../../tab/driver.ts";
import { type Answer, type HeldRequest, type Interceptor, MAX_REDIRECTS, redirectOf } from "../../tab/interception.ts";
import type { PageTraffic } from "./page_traffic.ts";
import { HUB } from "./scripts.ts";

export async function toHeldRequest(
  { method, url, type, requestHeaders, requestBody }: Exchange,
): Promise<HeldRequest> {
  const sent = await requestBody;
  return { method, url, type, headers: requestHeaders, body: sent && "bytes" in sent ? sent.bytes : undefined };
}

function toRelease(request: HeldRequest, answer: Answer, isRedirected: boolean): Release {
  if (answer.kind === "abort") return { kind: "abort" };
  if (answer.kind === "continue") {
    // With the body that we saw: the page would send a form with another boundary than its headers name.
    const changes = isRedirected || answer.changes ? { ...request, ...answer.changes } : undefined;
    return { kind: "continue", isRedirected, changes: changes as Extract<Release, { kind: "continue" }>["changes"] };
  }
  const { status, statusText = "", headers, body } = answer.reply;
  const visible = Object.entries(headers).filter(([name]) => name !== "set-cookie");
  return {
    kind: "fulfill",
    url: request.url,
    status,
    statusText,
    headers: Object.fromEntries(visible.map(([name, value]) => [name, headerAsBytes(value).replaceAll("\n", ", ")])),
    body: body as Uint8Array<ArrayBuffer>,
    isRedirected,
  };
}

/** Follows redirects as the browser would, and records each hop. @returns An expression that tells the page. */
export async function decideHeld(
  id: string,
  held: Exchange,
  traffic: PageTraffic,
  decide: Interceptor,
): Promise<string> {
  let request = await toHeldRequest(held);
  const mode = traffic.redirectModeOf(id);
  for (let hops = 0;; hops++) {
    const answer = await decide(request);
    const redirect = answer.kind === "fulfill" ? redirectOf(request, answer.reply) : undefined;
    const next = mode === "follow" && hops < MAX_REDIRECTS ? redirect : undefined;
    if (answer.kind !== "continue") traffic.answer(id, answer, next);
    else if (answer.changes?.url) traffic.expectUrl(id, answer.changes.url);
    if (!next) {
      const release: Release = redirect
        ? { kind: mode === "manual" ? "opaque" : "abort" }
        : toRelease(request, answer, hops > 0);
      return `(${HUB}.release?.("${id}", ${JSON.stringify(encodeValue(release))}), "")`;
    }
    request = next;
  }
}
