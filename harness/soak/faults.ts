/** Each fault: how it is done, and what tabspec may do and must say afterwards. */
import { describeLimit } from "../../src/tab/capabilities.ts";
import { descendantsOf, signalAll } from "../support/processes.ts";
import { CONNECTION_LOST } from "./shop.ts";

const RENDERER = /--type=renderer|WebKitWebProcess/;
const ENGINE = /^(?!.*--type=).*--user-data-dir|^(\S*\/)?gjs /;
const SANDBOX = /\/sandbox\.js$/;
const NO_ROOM = /No space left|File too large/i;

/** The WebKit host keeps this many processes started ahead. Killing one as it starts is a race. */
const WEBKIT_SPARES = 2;

/** @returns Whether there was any. */
function killBelow(pid, pattern, { isSteady = false } = {}) {
  const victims = descendantsOf(pid).filter(({ command }) => pattern.test(command));
  if (isSteady && victims[0]?.command.includes("WebKit")) victims.splice(-WEBKIT_SPARES);
  signalAll(victims);
  return victims.length > 0;
}

/**
 * `strike(scene, fault)` gives false if it found nothing to hit. A spec that it fails must match `says`.
 * A spec may time out under it only if the message includes `timesOut`.
 * It `reaches` the specs under way, unless that is only the `victim` or all the `rest`.
 * If it may end the run with code 3, the output must match `stops`. With `mayLoseRecord` there may be no run.json.
 */
export const FAULTS = {
  tab: {
    strike: ({ live, cmux }, fault) => killBelow((cmux?.host ?? live).livePid(), RENDERER, fault),
    says: /crashed/,
  },
  browser: {
    strike: ({ live }) => killBelow(live.livePid(), ENGINE),
    says: /browser has crashed/,
  },
  sandbox: {
    strike: ({ live }) => killBelow(live.livePid(), SANDBOX),
    says: /ended by SIGKILL/,
  },
  connection: {
    strike: ({ drop }, { isVariant }) => drop(isVariant),
    reaches: "victim",
    says: new RegExp(`${CONNECTION_LOST}|ERR_|[Cc]onnection|could not be loaded`),
    timesOut: describeLimit("cutOffDocuments"),
  },
  socket: {
    strike: ({ cmux }) => cmux.dropSockets(),
    says: /cmux/,
    stops: /cmux/,
  },
  reply: {
    strike({ cmux, note }, { isVariant }) {
      cmux.loseClick(!isVariant, note);
      return false;
    },
    says: /reply/,
  },
  host: {
    strike: ({ cmux }) => void cmux.host.signal("SIGKILL"),
    reaches: "rest",
    says: /cmux/,
    stops: /cmux/,
  },
  engine: {
    strike: ({ cmux }) => killBelow(cmux.host.livePid(), ENGINE),
    reaches: "rest",
    says: /cmux|gjs ended/,
    stops: /cmux/,
  },
  disk: {
    strike({ disk, live, atNextSpec }, { isVariant }) {
      disk.fill(live.livePid());
      if (isVariant) atNextSpec(() => disk.free(live.livePid()));
    },
    reaches: "rest",
    // Chromium keeps its shared memory in TMPDIR.
    says: new RegExp(`${NO_ROOM.source}|crashed|INSUFFICIENT_RESOURCES`, "i"),
    stops: NO_ROOM,
    mayLoseRecord: true,
  },
  SIGINT: { strike: ({ live }) => void live.signal("SIGINT"), reaches: "nothing" },
  SIGKILL: { strike: ({ live }) => void live.signal("SIGKILL"), reaches: "nothing", mayLoseRecord: true },
};
