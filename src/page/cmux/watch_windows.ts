/** Keeps a page from opening anything of cmux's own, which the socket could neither answer nor close. */
import { answerByPolicy, type DialogPolicy } from "../dialog_policy.ts";
import type { Reporter } from "./hub.ts";
import { newId } from "./mailbox.ts";
import { apply, intercept, listen, quietly } from "./natives.ts";
import { isHere, linkOf } from "./watch_navigation.ts";
import { readAll } from "./watch_requests.ts";

const nativeFetch = fetch;

export function answerDialogs({ post }: Reporter, policy: () => DialogPolicy): void {
  for (const type of ["alert", "confirm", "prompt"] as const) {
    intercept(self, type, (_, args) => {
      const dialog = { type, message: `${args[0] ?? ""}`, defaultValue: type === "prompt" ? `${args[1] ?? ""}` : "" };
      const answer = answerByPolicy(dialog, policy());
      post({ type: "dialog", dialog, answer });
      return type === "alert" ? undefined : type === "confirm" ? answer.accepted : answer.promptText ?? null;
    });
  }
}

async function download({ post }: Reporter, { href: url, download: name }: HTMLAnchorElement): Promise<void> {
  const id = newId();
  const response = await (apply(nativeFetch, self, [url]) as Promise<Response>).catch(() => undefined);
  const offered = /filename\*?=(?:utf-8'')?"?([^";]+)/i.exec(response?.headers.get("content-disposition") ?? "")?.[1];
  const fromPath = /^http/.test(url) ? new URL(url).pathname.split("/").pop() : "";
  const decoded = (text?: string) => text && quietly(() => decodeURIComponent(text));
  post({ type: "download", id, url, filename: decoded(offered) || name || decoded(fromPath) || "download" });
  post({
    type: "body",
    id,
    body: response?.ok ? await readAll(response) : { missing: "failed", reason: "it could not be fetched" },
  });
}

function opensWindow(target: string): boolean {
  return !isHere(target) && target !== "_top" && target !== "_parent" &&
    !quietly(() => document.getElementsByName(target)[0]);
}

/** Calls `act` when the page's handlers have all had `event` and none has cancelled it. */
function beforeDefault(event: Event, act: () => void): void {
  const path = event.composedPath();
  const atEnd = (seen: Event) => {
    const isLast = seen.cancelBubble || !seen.bubbles || seen.currentTarget === path[path.length - 1];
    if (seen !== event || !isLast || seen.defaultPrevented) return;
    seen.preventDefault();
    act();
  };
  for (const node of path) node.addEventListener(event.type, atEnd, { once: true });
}

export function containWindows(reporter: Reporter, isOn: () => boolean): void {
  const refuse = (url: string) => reporter.post({ type: "popup", url });
  const takeOver = (link: HTMLAnchorElement | undefined): (() => void) | undefined => {
    if (link?.hasAttribute("download")) return () => download(reporter, link);
    if (link && opensWindow(link.target)) return () => refuse(link.href);
  };
  listen(self, "click", (event) =>
    quietly(() => {
      const act = isOn() && takeOver(linkOf(event));
      if (act) beforeDefault(event, act);
    }));
  listen(self, "submit", (event) => {
    const form = event.target as Element;
    if (isOn() && opensWindow(form.getAttribute("target") ?? "")) {
      beforeDefault(event, () => refuse(form.getAttribute("action") ?? ""));
    }
  });
  // A link that is not in the document is clicked without the window hearing of it.
  const detached = (node: unknown) =>
    node instanceof HTMLAnchorElement && !node.isConnected ? takeOver(node) : undefined;
  intercept(HTMLElement.prototype, "click", (proceed, _, element) => void (detached(element) ?? proceed)());
  intercept(EventTarget.prototype, "dispatchEvent", (proceed, args, target) => {
    const act = (args[0] as Event | undefined)?.type === "click" && detached(target);
    return act ? (act(), true) : proceed();
  });
  intercept(self, "open", (proceed, args) => {
    if (args[1] && !opensWindow(`${args[1]}`)) return proceed();
    refuse(`${args[0] ?? ""}`);
    return null;
  });
}
