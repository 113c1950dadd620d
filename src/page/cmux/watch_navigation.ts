/** Reports a frame's documents, and the first signs that it is leaving one. */
import type { Reporter } from "./hub.ts";
import { intercept, listen, listenForGood, quietly } from "./natives.ts";

const { timeOrigin } = performance;
const later = setTimeout.bind(self);
/** A script that sends the page elsewhere also stops its load. By then it has said that it is leaving. */
const STOPPED_LOAD_MS = 50;

function withoutFragment(url: string): string {
  return url.split("#")[0]!;
}

export function isHere(target: string): boolean {
  return !target || target === "_self" ||
    (self === top && (target === "_top" || target === "_parent" || target === self.name));
}

export function linkOf(event: Event): HTMLAnchorElement | undefined {
  return event.composedPath().find((node) => (node as Element).matches?.("a[href], area[href]")) as HTMLAnchorElement;
}

export function leadsAway(link: HTMLAnchorElement | undefined): link is HTMLAnchorElement {
  return !!link && /^https?:/.test(link.href) && isHere(link.target) && !link.hasAttribute("download") &&
    !(link.href.includes("#") && withoutFragment(link.href) === withoutFragment(location.href));
}

function formAttribute({ submitter, target }: SubmitEvent, name: string): string {
  return submitter?.getAttribute(`form${name}`) ?? (target as Element).getAttribute(name) ?? "";
}

export function submitsHere(event: SubmitEvent): boolean {
  return isHere(formAttribute(event, "target")) && formAttribute(event, "method").toLowerCase() !== "dialog";
}

/** @returns A function that reports the document again. */
export function watchNavigation(reporter: Reporter): () => void {
  const { frame, post, beforeRead } = reporter;
  let lastUrl = location.href;
  const noteMove = (always?: boolean) => {
    noteHeir();
    if (always === true || location.href !== lastUrl) post({ type: "moved", frame, url: lastUrl = location.href });
  };
  const noteHidden = () => self === top && document.hidden && post({ type: "hidden" });
  const begin = (isRestored: boolean) => {
    const timing = quietly(() => performance.getEntriesByType("navigation")[0]) as
      | PerformanceNavigationTiming
      | undefined;
    const status = isRestored ? 0 : timing?.responseStatus ?? 0;
    const isFetched = isRestored || !!timing?.nextHopProtocol;
    const mayBeNewView = !isRestored && !document.referrer && history.length <= 2 &&
      (timing?.type ?? "navigate") === "navigate";
    const at = isRestored ? 0 : timeOrigin;
    post({ type: "commit", frame, url: lastUrl = location.href, at, status, isFetched, mayBeNewView });
    noteHidden();
    if (isRestored || document.readyState === "complete") post({ type: "state", frame, state: "load" });
  };
  begin(false);
  // Leaving hides a page too, but then no timer of its own follows.
  listenForGood(document, "visibilitychange", () => later(noteHidden));
  let isLoaded = false;
  let known = document;
  /** A frame's first document takes over the window of its blank one, with this hook if that was touched in time. */
  const noteHeir = () => {
    if (document === known) return;
    [known, isLoaded] = [document, false];
    begin(false);
  };
  const noteLoad = () => {
    noteHeir();
    if (!isLoaded) post({ type: "state", frame, state: "load" });
    isLoaded = true;
  };
  // It follows the load event, so the page's own load handlers have run.
  listenForGood<PageTransitionEvent>(self, "pageshow", ({ persisted }) => persisted ? begin(true) : noteLoad());
  // A load that is stopped or cut off has neither event.
  listenForGood(
    document,
    "readystatechange",
    () => document.readyState === "complete" && later(noteLoad, STOPPED_LOAD_MS),
  );
  // In WebKit, stop() does not even change that state.
  intercept(self, "stop", (proceed) => {
    proceed();
    later(noteLoad, STOPPED_LOAD_MS);
  });
  listenForGood(self, "DOMContentLoaded", () => {
    noteHeir();
    post({ type: "state", frame, state: "domcontentloaded" });
  }, false);

  for (const name of ["pushState", "replaceState"] as const) {
    intercept(History.prototype, name, (proceed) => {
      proceed();
      noteMove(true);
    });
  }
  listenForGood(self, "popstate", () => noteMove(true));
  listenForGood(self, "hashchange", () => noteMove());

  const leaving = (url: string, isSure: boolean) => post({ type: "leaving", frame, url, isSure });
  listenForGood(self, "beforeunload", (event) => {
    if (event.isTrusted && reporter.beforeUnload?.(event) !== false) leaving("", true);
  });
  // Whether one of these leads away is known only once the page's handlers have had it.
  let suspect: (() => string | false) | undefined;
  const { navigation } = self as { navigation?: EventTarget };
  if (navigation) {
    listen<Event & { destination: { url: string; sameDocument: boolean }; downloadRequest: unknown }>(
      navigation,
      "navigate",
      (event) => {
        const { destination, downloadRequest } = event;
        if (!destination.sameDocument && downloadRequest === null) {
          suspect = () => !event.defaultPrevented && destination.url;
        }
      },
    );
  }
  listenForGood(self, "click", (event) => {
    const link = quietly(() => linkOf(event));
    if (leadsAway(link)) suspect = () => !event.defaultPrevented && link.href;
  });
  listenForGood<SubmitEvent>(self, "submit", (event) => {
    if (!submitsHere(event)) return;
    suspect = () => !event.defaultPrevented && new URL(formAttribute(event, "action"), document.baseURI).href;
  });
  intercept(HTMLFormElement.prototype, "submit", (proceed, _, form) => {
    proceed();
    if (isHere(form.getAttribute("target") ?? "")) suspect = () => location.href;
  });
  beforeRead(() => {
    const url = suspect?.();
    suspect = undefined;
    if (url && /^https?:/.test(url)) leaving(url, false);
    noteMove();
  });
  return () => begin(true);
}
