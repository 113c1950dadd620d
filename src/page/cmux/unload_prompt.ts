/**
 * Stands in for the dialog that a `beforeunload` handler asks for, which cmux's methods cannot answer. The page's
 * handlers get a copy of the event, so the engine never shows its own.
 */
import { answerByPolicy, type Dialog } from "../dialog_policy.ts";
import { pause } from "../pacing.ts";
import type { Hub, Reporter } from "./hub.ts";
import { apply, intercept, listen, listenForGood, quietly } from "./natives.ts";
import { beforeDefault } from "./before_default.ts";
import { isHere, leadsAway, linkOf, submitsHere } from "./watch_navigation.ts";

const DIALOG: Dialog = { type: "beforeunload", message: "", defaultValue: "" };
/** The engine's event follows an answer that was given ahead of it within this time. */
const ANSWER_LIFE_MS = 1000;
const STOPPING_MS = [0, 5, 20];

const { stop } = self;
const now = performance.now.bind(performance);

function objects(view: Window): boolean {
  const event = view.document.createEvent("BeforeUnloadEvent");
  event.initEvent("beforeunload", false, true);
  return !view.dispatchEvent(event) || !!event.returnValue;
}

function withFrames(view: Window): Window[] {
  return [view, ...Array.from({ length: view.length }, (_, i) => withFrames(view[i]!)).flat()];
}

type NavigateEvent = Event & { destination: { sameDocument: boolean }; downloadRequest: unknown };

/** The page's own listeners may yet keep a navigation within the document, so ours stays the last. */
function beforeNavigating(mayBegin: () => boolean): void {
  const { navigation, NavigateEvent } = self as unknown as {
    navigation: EventTarget;
    NavigateEvent: { prototype: { intercept(): void } };
  };
  let intercepted: unknown;
  intercept(NavigateEvent.prototype, "intercept", (proceed, _, event) => (intercepted = event, proceed()));
  const ask = (event: NavigateEvent) => {
    const leaves = !event.destination.sameDocument && event.downloadRequest === null && event !== intercepted;
    if (leaves && event.cancelable && !event.defaultPrevented && !mayBegin()) event.preventDefault();
  };
  listen(navigation, "navigate", ask, false);
  intercept(navigation, "addEventListener", (proceed) => {
    proceed();
    navigation.removeEventListener("navigate", ask as EventListener);
    listen(navigation, "navigate", ask, false);
  });
}

export function promptBeforeUnload(reporter: Reporter, hub: Hub): void {
  const isOurs = () => hub.lease.isOn && !hub.leavesWindows;
  let allowedAt = -Infinity;
  let stoppedAt = -Infinity;
  // Browsers let only a page that has been used ask.
  for (const type of ["mousedown", "keydown", "beforeinput"]) listenForGood(self, type, () => hub.wasUsed = true);

  function mayLeave(views: Window[]): boolean {
    if (!views.filter((view) => quietly(() => objects(view))).length || !hub.wasUsed) return true;
    const answer = answerByPolicy(DIALOG, hub.policy);
    reporter.post({ type: "dialog", dialog: DIALOG, answer });
    return answer.accepted;
  }

  /** By the engine's event it is too late to keep the request from going out. So where we can, we ask before. */
  function mayBegin(): boolean {
    if (!isOurs() || hub.policy.action !== "dismiss" || now() - allowedAt < ANSWER_LIFE_MS) return true;
    if (!mayLeave(withFrames(self))) return false;
    allowedAt = now();
    return true;
  }
  if (self === top) hub.mayLeave = mayBegin;

  reporter.beforeUnload = (event) => {
    if (!isOurs()) return true;
    event.stopImmediatePropagation();
    const wasAllowed = now() - allowedAt < ANSWER_LIFE_MS;
    allowedAt = stoppedAt = -Infinity;
    if (wasAllowed || mayLeave([self])) return true;
    stoppedAt = now();
    for (const ms of STOPPING_MS) pause(ms).then(() => apply(stop, self, []));
    return false;
  };
  if (self === top) hub.wasToStay = () => now() - stoppedAt < ANSWER_LIFE_MS;

  if ("NavigateEvent" in self) return void beforeNavigating(mayBegin);
  const askBefore = (event: Event) =>
    hub.policy.action === "dismiss" && beforeDefault(event, () => mayBegin() || event.preventDefault());
  listenForGood(self, "click", (event) => quietly(() => leadsAway(linkOf(event)) && askBefore(event)));
  listenForGood<SubmitEvent>(self, "submit", (event) => submitsHere(event) && askBefore(event));
  intercept(
    HTMLFormElement.prototype,
    "submit",
    (proceed, _, form) => void ((!isHere(form.getAttribute("target") ?? "") || mayBegin()) && proceed()),
  );
}
