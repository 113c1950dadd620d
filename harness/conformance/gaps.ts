import { CMUX_LIMITS, describeLimit, type Feature } from "../../src/tab/capabilities.ts";
import { CMUX_APP, type Target } from "./targets.ts";

/** A case that a target is known not to pass. Once it passes, the suite fails. */
export interface Gap {
  target: string;
  /** `<group> > <name of the case>` */
  case: string;
  reason: string;
  /** What the spec's record must say, in an error, a note or a body's reason. Without it, only the docs can tell. */
  statement?: string;
  /** Passing is no surprise. */
  mayPass?: boolean;
}

/** How each target on a host drives it. The oldest release lacks all that any does. */
const HOSTS = {
  "chromium-host": "repl",
  "webkit-host": "repl",
  "chromium-host-methods": "methods",
  "webkit-host-methods": "methods",
  "chromium-host-0.64": "oldest",
};

/** Whether the capability table says that a target lacks `feature`. */
export function lacks(target: string, feature: Feature): boolean {
  return HOSTS[target] === "oldest" || CMUX_LIMITS[feature][HOSTS[target]] === "no";
}

/** The cases that need each row of the capability table. */
const NEEDS: { feature: Feature; targets?: string[]; statement?: string | null; cases: string[] }[] = [
  { feature: "cssHover", cases: ["pointer > hover applies CSS :hover"] },
  { feature: "interception", cases: ["routes > a route answers a document and its subresources"] },
  { feature: "trustedInput", statement: null, cases: ["pointer > input is trusted"] },
  {
    feature: "crossOriginFrames",
    cases: [
      "frames > a cross-origin frame acts, reads and waits in its own document",
      "frames > a cross-origin frame answers once in a document that was written anew",
      "frames > observe and ariaSnapshot look into a cross-origin frame, and their refs work from the tab",
      "frames > a cross-origin frame inside a cross-origin frame is reached",
      "frames > the pointer, boxes and pictures follow a transformed cross-origin frame",
      "frames > a cover over a cross-origin frame stops a click inside it",
      "frames > a frame of the page's origin inside a cross-origin frame is reached",
    ],
  },
  {
    feature: "dialogHandlers",
    cases: [
      "windows > a dialog handler answers one by one",
      "windows > a dialog handler that gives no answer does not hang the click",
    ],
  },
  {
    feature: "popups",
    cases: [
      "windows > a popup is a tab that talks to its opener and is recorded from its start",
      "windows > click, then wait finds a link's popup, and a closed popup fails at once",
      "windows > a click that closes its own popup returns",
    ],
  },
  {
    feature: "serverDownloads",
    cases: ["windows > a download gives its name and bytes, is saved on request and is recorded"],
  },
  {
    feature: "documentResponses",
    cases: [
      "network_record > the body of a document is recorded",
      "network_record > the bodies of scripts, styles and images are recorded",
    ],
  },
  {
    feature: "documentResponses",
    targets: ["webkit-host-methods"],
    cases: ["navigation > an error status is still a page, and redirects are followed"],
  },
  {
    feature: "cutOffDocuments",
    cases: ["navigation > a page whose connection is lost halfway has not loaded, and the next one does"],
  },
  {
    feature: "hiddenTraffic",
    statement: '"fetch":"page"',
    cases: [
      "network_record > each hop of a redirect chain is recorded, for a document and a fetch",
      "network_record > a service worker's answer is recorded and labelled",
    ],
  },
  { feature: "httpOnlyCookies", cases: ["state > HttpOnly cookies are read and set, and stay hidden from the page"] },
  { feature: "cookieAttributes", cases: ["state > a cookie's SameSite is set and read"] },
  { feature: "otherSitesCookies", cases: ["state > cookies of another site are kept apart"] },
  {
    feature: "viewport",
    cases: ["screenshots > setViewport is really applied, and lasts through a navigation"],
  },
  {
    feature: "viewport",
    statement: '"viewport":{"width":1100',
    cases: ["screenshots > the default viewport is 1280 by 720 at scale 1"],
  },
  {
    feature: "isolation",
    cases: [
      "state > localStorage and sessionStorage are the page's own",
      "state > a spec starts without the cookies, storage and IndexedDB of the one before",
      "state > a spec starts without the service worker and caches of the one before",
    ],
  },
  { feature: "scaleFactor", cases: ["screenshots > deviceScaleFactor is really applied"] },
];

export const GAPS: Gap[] = NEEDS.flatMap(({ feature, targets, statement = describeLimit(feature), cases }) =>
  (targets ?? Object.keys(HOSTS).filter((target) => lacks(target, feature))).flatMap((target) =>
    cases.map((name) => ({
      target,
      case: name,
      reason: CMUX_LIMITS[feature].reason,
      statement: statement ?? undefined,
    }))
  )
);

/** We know neither the app's release nor its WebKit, so there a host's gap must either pass or be refused by name. */
export function gapFor(target: Target, title: string): Gap | undefined {
  if (target !== CMUX_APP) return GAPS.find((gap) => gap.target === target.name && gap.case === title);
  const gap = GAPS.find((gap) => gap.case === title);
  // The size of a host's pane says nothing of the user's.
  return gap && { ...gap, statement: gap.statement?.replace(/(?<="width":)\d+$/, ""), mayPass: true };
}
