/** Reports a frame's documents, and the first signs that it is leaving one. */
import type { Reporter } from "./hub.ts";
import { intercept, listen, quietly } from "./natives.ts";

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

/** @returns A function that reports the document again. */
export function watchNavigation({ frame, post, beforeRead }: Reporter): () => void {
  let lastUrl = location.href;
  const noteMove = (always?: boolean) => {
    if (always === true || location.href !== lastUrl) post({ type: "moved", frame, url: lastUrl = location.href });
  };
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
    if (isRestored || document.readyState === "complete") post({ type: "state", frame, state: "load" });
  };
  begin(false);
  let isLoaded = false;
  const noteLoad = () => {
    if (!isLoaded) post({ type: "state", frame, state: "load" });
    isLoaded = true;
  };
  // It follows the load event, so the page's own load handlers have run.
  listen<PageTransitionEvent>(self, "pageshow", ({ persisted }) => persisted ? begin(true) : noteLoad());
  // A load that is stopped or cut off has neither event.
  listen(document, "readystatechange", () => document.readyState === "complete" && later(noteLoad, STOPPED_LOAD_MS));
  // In WebKit, stop() does not even change that state.
  intercept(self, "stop", (proceed) => {
    proceed();
    later(noteLoad, STOPPED_LOAD_MS);
  });
  listen(self, "DOMContentLoaded", () => post({ type: "state", frame, state: "domcontentloaded" }), false);

  for (const name of ["pushState", "replaceState"] as const) {
    intercept(History.prototype, name, (proceed) => {
      proceed();
      noteMove(true);
    });
  }
  listen(self, "popstate", () => noteMove(true));
  listen(self, "hashchange", () => noteMove());

  const leaving = (url: string, isSure: boolean) => post({ type: "leaving", frame, url, isSure });
  listen(self, "beforeunload", () => leaving("", true));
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
  listen(self, "click", (event) => {
    const link = quietly(() => linkOf(event));
    const leadsAway = link && isHere(link.target) &&
      !(link.hash && withoutFragment(link.href) === withoutFragment(location.href));
    if (leadsAway && !link.href.endsWith("#")) suspect = () => !event.defaultPrevented && link.href;
  });
  listen<SubmitEvent>(self, "submit", (event) => {
    const attribute = (name: string) =>
      event.submitter?.getAttribute(`form${name}`) ?? (event.target as Element).getAttribute(name) ?? "";
    if (!isHere(attribute("target")) || attribute("method").toLowerCase() === "dialog") return;
    suspect = () => !event.defaultPrevented && new URL(attribute("action"), document.baseURI).href;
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
