/** Keeps a page from opening anything of cmux's own, which the socket could neither answer nor close. */
import { answerByPolicy } from "../dialog_policy.ts";
import { beforeDefault } from "./before_default.ts";
import type { Hook } from "./hook_entry.ts";
import type { Reporter } from "./hub.ts";
import { newId } from "./mailbox.ts";
import { apply, intercept, listenForGood, quietly } from "./natives.ts";
import { readAll } from "./received_body.ts";
import { isHere, linkOf } from "./watch_navigation.ts";

const nativeFetch = fetch;

const leavesWindows = (hook: Hook) => (hook.hub ?? hook).leavesWindows;

export function answerDialogs(hook: Hook): void {
  const { hub, reporter: { post } } = hook;
  for (const type of ["alert", "confirm", "prompt"] as const) {
    intercept(self, type, (proceed, args) => {
      if (leavesWindows(hook)) return proceed();
      const dialog = { type, message: `${args[0] ?? ""}`, defaultValue: type === "prompt" ? `${args[1] ?? ""}` : "" };
      const answer = hub?.answer(dialog) ?? answerByPolicy(dialog, {});
      post({ type: "dialog", dialog, answer });
      return type === "alert" ? undefined : type === "confirm" ? answer.accepted : answer.promptText ?? null;
    });
  }
}

async function download({ post }: Reporter, { href: url, download: attribute }: HTMLAnchorElement): Promise<void> {
  const id = newId();
  const response = await (apply(nativeFetch, self, [url]) as Promise<Response>).catch(() => undefined);
  const header = (name: string) => response?.headers.get(name) ?? "";
  const naming = { attribute, disposition: header("content-disposition"), mediaType: header("content-type") };
  post({ type: "download", id, url: response?.redirected ? response.url : url, ...naming });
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

export function containWindows(hook: Hook, isOn: () => boolean): void {
  const { reporter } = hook;
  const isRefused = (target: string) => !leavesWindows(hook) && opensWindow(target);
  const refuse = (url: string) => reporter.post({ type: "popup", url });
  const takeOver = (link: HTMLAnchorElement | undefined): (() => void) | undefined => {
    if (link?.hasAttribute("download") && !hook.leavesWindows) return () => download(reporter, link);
    if (link && isRefused(link.target)) return () => refuse(link.href);
  };
  listenForGood(self, "click", (event) =>
    quietly(() => {
      const act = isOn() && takeOver(linkOf(event));
      if (act) beforeDefault(event, () => (event.preventDefault(), act()));
    }));
  listenForGood(self, "submit", (event) => {
    const form = event.target as Element;
    if (isOn() && isRefused(form.getAttribute("target") ?? "")) {
      beforeDefault(event, () => (event.preventDefault(), refuse(form.getAttribute("action") ?? "")));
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
    if (!isRefused(`${args[1] || "_blank"}`)) return proceed();
    refuse(`${args[0] ?? ""}`);
    return null;
  });
}
