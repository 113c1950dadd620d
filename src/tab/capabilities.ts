/** All that a driver may lack. docs/reference/drivers.md shows this table; the conformance gaps point into it. */
import { UnsupportedError } from "../base/errors.ts";

/** The two ways of driving cmux: by its `browser.*` methods, or by the REPL of 0.65.1. */
export type CmuxWay = "methods" | "repl";
export type WayChoice = CmuxWay | "auto";

interface Limit {
  /** How messages name it. */
  name: string;
  /** Whether each way has it. What depends on the release is found by probing. */
  methods: "no" | `from ${string}`;
  repl: "no" | "yes";
  reason: string;
  instead: string;
}

export const CMUX_LIMITS = {
  cssHover: {
    name: "CSS :hover",
    methods: "no",
    repl: "yes",
    reason: "its methods have no mouse, so hover sends events but applies no style",
    instead: "A hover that a style rule would answer by showing something is refused. Use focus or a click",
  },
  trustedInput: {
    name: "trusted input",
    methods: "no",
    repl: "yes",
    reason:
      "mouse input is synthetic, and so are keys up to 0.64.22: isTrusted is false and there is no user activation",
    instead: "Use the headless driver for pages that check",
  },
  crossOriginFrames: {
    name: "cross-origin frames",
    methods: "no",
    repl: "yes",
    reason: "its methods run scripts in the top frame only, and its REPL finds no frame in a shadow root",
    instead: "Go to the frame's own URL. Snapshots leave such frames empty",
  },
  evalUnderCsp: {
    name: "evaluate by eval under a strict CSP",
    methods: "no",
    repl: "yes",
    reason: "code for a frame, or too long for one relay request, needs eval in the page's world",
    instead: "Use text(), attr() and the other readers there",
  },
  dialogHandlers: {
    name: "dialog handlers",
    methods: "from 0.65.1",
    repl: "yes",
    reason: "a dialog must be answered inside the page, before the script can be asked",
    instead:
      "Call tab.setDialogPolicy() before the action, and tab.dialogs() after it. On a module's page, a handler may give one fixed answer",
  },
  popups: {
    name: "popups",
    methods: "no",
    repl: "yes",
    reason: "by its methods a new window would not be ours to drive or close, so it is blocked",
    instead: "Go to the popup's URL",
  },
  serverDownloads: {
    name: "downloads that the server starts",
    methods: "no",
    repl: "yes",
    reason: "its methods save them in the user's own folder",
    instead: "Links with a download attribute work",
  },
  fileChoosers: {
    name: "file choosers",
    methods: "no",
    repl: "yes",
    reason: "it would open its own panel, which only the user can answer",
    instead: "Set the input's files, as with setInputFiles()",
  },
  fileUrls: {
    name: "file: URLs",
    methods: "no",
    repl: "no",
    reason: "such a page could not be kept inside the workspace",
    instead: "Serve the folder with --site",
  },
  documentResponses: {
    name: "the responses of documents and subresources",
    methods: "no",
    repl: "no",
    reason: "only their URL, and on some engines their status, shows from inside the page",
    instead: "With --site they are recorded whole",
  },
  cutOffDocuments: {
    name: "noticing a connection lost in mid-document",
    methods: "no",
    repl: "no",
    reason: "the page just stays loading, as with a slow server",
    instead: "The wait for its load fails when its time is up",
  },
  hiddenTraffic: {
    name: "redirect hops, preflights and the traffic of workers",
    methods: "no",
    repl: "no",
    reason: "they do not show from inside the page, and nor does whether a service worker answered",
    instead: "The final response of a fetch or XHR is recorded",
  },
  lateHooks: {
    name: "routing the requests of cross-origin frames, or seeing a popup's very first",
    methods: "no",
    repl: "no",
    reason: "our scripts hold no requests in such a frame, and get into a popup only once it is there",
    instead: "With --site, all requests to the site are recorded and routed",
  },
  interception: {
    name: "intercepting documents, subresources and synchronous XHR",
    methods: "no",
    repl: "no",
    reason: "it has no way to intercept requests, or to limit hosts",
    instead: "With --site or --replay, all requests to the base URL's origin can be routed and replayed",
  },
  httpOnlyCookies: {
    name: "httpOnly on cookies",
    methods: "from 0.64.23",
    repl: "yes",
    reason: "its cookie methods have no such field",
    instead: "Update cmux, or let the server set such cookies",
  },
  cookieAttributes: {
    name: "sameSite and partitionKey on cookies",
    methods: "no",
    repl: "no",
    reason: "its cookie methods have no such fields",
    instead: "Let the server set such cookies",
  },
  otherSitesCookies: {
    name: "cookies of other sites",
    methods: "no",
    repl: "no",
    reason: "the profile may be the user's own",
    instead: "Go to that site first",
  },
  emulation: {
    name: "locale, time zone, user agent, media, extra headers and other context options",
    methods: "no",
    repl: "no",
    reason: "it has no methods that set them",
    instead: "Use the headless driver for such specs",
  },
  fullControl: {
    name:
      "more pages or contexts, exposed functions, WebSocket routes, workers, permissions, touch, the clipboard and PDFs",
    methods: "no",
    repl: "no",
    reason: "it has no methods for them",
    instead: "Use the headless driver for such specs",
  },
  scaleFactor: {
    name: "deviceScaleFactor",
    methods: "no",
    repl: "no",
    reason: "its viewport has no pixel ratio",
    instead: "Leave it at 1",
  },
  viewport: {
    name: "setting the viewport",
    methods: "from 0.64.20",
    repl: "yes",
    reason: "the page has the size of its pane",
    instead: "Update cmux. The pane's size is recorded",
  },
  isolation: {
    name: "isolation",
    methods: "from 0.64.21",
    repl: "yes",
    reason: "specs share the user's own cookies and storage, and may act with their logins",
    instead:
      "Update cmux. With --site each spec has an origin of its own. Cookies that were there before are never changed",
  },
} as const satisfies Record<string, Limit>;

export type Feature = keyof typeof CMUX_LIMITS;

/** What no release has by this way. */
export function neverBy(way: CmuxWay): Feature[] {
  return (Object.keys(CMUX_LIMITS) as Feature[]).filter((feature) => CMUX_LIMITS[feature][way] === "no");
}

export function describeLimit(feature: Feature): string {
  const { name, reason } = CMUX_LIMITS[feature];
  return `cmux does not support ${name}: ${reason}`;
}

export function unsupported(feature: Feature, detail?: string): UnsupportedError {
  return new UnsupportedError(describeLimit(feature), {
    log: detail ? [detail] : [],
    next: CMUX_LIMITS[feature].instead,
  });
}
