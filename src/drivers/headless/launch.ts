import { spawn } from "node:child_process";
import type { Readable, Writable } from "node:stream";
import { makeScratchFolder, ProcessGroup, removeQuietly } from "../../base/cleanup.ts";
import { EnvironmentError, messageOf } from "../../base/errors.ts";
import { attemptWithin } from "../../base/progress.ts";
import { writeFully } from "../../base/standard_streams.ts";
import { inertLine } from "../../base/terminal_text.ts";
import { clip } from "../../base/text.ts";
import { findBrowser, otherBrowsers, passOver } from "../../install/find_browser.ts";
import { BrowserConnection } from "./connection.ts";
import { BatchingTransport } from "./transport.ts";

const LAUNCH_TIMEOUT_MS = 30_000;
const KEPT_OUTPUT_CHARS = 16_000;

const DISABLED_FEATURES = [
  // Each of these three costs a renderer process or a frame swap per navigation.
  "RenderDocument",
  "BackForwardCache",
  "SpareRendererForSitePerProcess",
  // With all of a tab's frames in one process, one session sees and reaches them all.
  "IsolateOrigins",
  "site-per-process",
  "IsolateSandboxedIframes",
  // It parses a script again while it arrives, before it learns that the renderer has compiled those bytes.
  "ScriptStreaming",
  // It drops input that comes soon after a navigation.
  "PaintHolding",
  "HttpsUpgrades",
  "Translate",
  "MediaRouter",
  "OptimizationHints",
  "AutofillServerCommunication",
  "NetworkTimeServiceQuerying",
];

const ENABLED_FEATURES = [
  // Otherwise the garbage collector decides whether a page asks for a cached file once or twice.
  "MemoryCacheStrongReference",
  // A process fewer for every request to pass. Only on Linux would that process have no sandbox anyway.
  ...Deno.build.os === "linux" ? ["NetworkServiceInProcess2"] : [],
];

const FLAGS = [
  "--remote-debugging-pipe",
  "--disable-site-isolation-trials",
  "--allow-pre-commit-input",
  // No traffic of the browser's own.
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-component-extensions-with-background-pages",
  "--disable-client-side-phishing-detection",
  "--disable-default-apps",
  "--disable-extensions",
  "--disable-sync",
  "--disable-breakpad",
  "--disable-field-trial-config",
  "--metrics-recording-only",
  // Tabs that run side by side all count as being in front.
  "--disable-background-timer-throttling",
  "--disable-backgrounding-occluded-windows",
  "--disable-renderer-backgrounding",
  "--disable-ipc-flooding-protection",
  // Nothing that asks a person.
  "--no-first-run",
  "--no-default-browser-check",
  "--no-startup-window",
  "--disable-hang-monitor",
  "--disable-popup-blocking",
  "--disable-prompt-on-repost",
  "--disable-search-engine-choice-screen",
  "--password-store=basic",
  "--use-mock-keychain",
  // The same pixels and the same keys on every machine.
  "--force-color-profile=srgb",
  "--disable-smooth-scrolling",
  "--disable-dev-shm-usage",
];

const HEADLESS_FLAGS = [
  "--headless",
  "--hide-scrollbars",
  "--mute-audio",
  "--disable-gpu",
];

/** Without a real mouse, pages would be told that there is nothing to hover or point with. */
const WITH_MOUSE = "primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4";
/** On Linux the middle button pastes what was last selected, in any context, and nothing can empty that. */
const WITHOUT_SELECTION_PASTE = "middleClickPasteAllowed=false";

/** WebRTC would go round a context's proxy. The shell and the full browser each have their own name for this. */
export const CONFINING_FLAGS = ["--force-webrtc-ip-handling-policy", "--webrtc-ip-handling-policy"]
  .map((flag) => `${flag}=disable_non_proxied_udp`);

export interface LaunchOptions {
  /** Whether its pages may reach only some hosts, or none. */
  isConfined?: boolean;
  /** Whether a worker keeps its tab from spec to spec. */
  resetsTabs?: boolean;
  path?: string;
  args?: string[];
  headed: boolean;
  /** Whether Chromium keeps its own sandbox. It cannot as root. */
  sandbox: boolean;
}

export interface Chromium extends AsyncDisposable {
  connection: BrowserConnection;
  version: string;
  /** Removed with the browser. */
  folder: string;
  /** Set if we launched it. */
  sent?: Pick<BatchingTransport, "commands">;
  /** Set if it is someone else's, reached with `--connect`. */
  borrowed?: { isLocal: boolean };
}

function launchFailure(path: string, cause: string, output: string): EnvironmentError {
  let next = "Pass Chrome or Chromium with --browser <path>, or run: npx tabspec install";
  if (/sandbox/i.test(output)) next = "This system does not let Chromium use its sandbox. Pass --no-browser-sandbox";
  if (/X server|\$DISPLAY|ozone/i.test(output)) next = "--headed needs a display. Leave it out, or run under xvfb-run";
  if (/shared librar/i.test(output)) next = "Install the library that it names, or your system's chromium package";
  // A fatal error is followed by a stack and the registers.
  const lines = output.split("\n").filter((line) => line.trim());
  const fatal = lines.filter((line) => line.includes(":FATAL:"));
  const log = (fatal.length ? fatal : lines).slice(-5);
  return new EnvironmentError(`Cannot start the browser ${path}: ${cause}`, { log, next });
}

/** A failure to start, in one line. */
function inBrief({ message, log = [] }: EnvironmentError): string {
  const telling = log.find((line) => /FATAL|sandbox|shared librar/i.test(line)) ?? log.at(-1);
  return inertLine(telling ? `${message} (${clip(telling.replace(/^\[.*?\] /, ""), 200)})` : message);
}

/** Starts the browser named or, of those that are found, the first that starts. @throws {EnvironmentError} */
export async function launchChromium(options: LaunchOptions, onWrite?: () => void): Promise<Chromium> {
  const candidates = [(await findBrowser(options)).path];
  const failures: EnvironmentError[] = [];
  for (const path of candidates) {
    try {
      const chromium = await launchAt(path, options, onWrite);
      candidates.slice(0, failures.length).forEach(passOver);
      const notes = failures.map((failure) => `${inBrief(failure)}. Using ${inertLine(path)} instead\n`);
      if (notes.length) writeFully("error", new TextEncoder().encode(notes.join("")));
      return chromium;
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      if (failures.push(error) === 1) candidates.push(...otherBrowsers(path, options));
    }
  }
  const [{ message, log = [], next }, ...others] = failures as [EnvironmentError, ...EnvironmentError[]];
  throw new EnvironmentError(message, { log: [...log, ...others.map(inBrief)], next });
}

/** Shows that a browser starts, with its sandbox. @throws If it does not, with the reason in one line. */
export async function tryStart(path: string): Promise<void> {
  await using _ = await launchAt(path, { headed: false, sandbox: true }).catch((error) => {
    throw error instanceof EnvironmentError ? new EnvironmentError(inBrief(error)) : error;
  });
}

/** Of two such flags, only the last would count. */
function withAdded(flag: string, features: string[], added: string[]): string {
  return flag + [...features, ...added.filter((each) => each.startsWith(flag)).map((each) => each.slice(flag.length))];
}

async function launchAt(
  executable: string,
  { headed, sandbox, isConfined, resetsTabs, args: added = [] }: LaunchOptions,
  onWrite?: () => void,
): Promise<Chromium> {
  await using owned = new AsyncDisposableStack();
  const folder = owned.adopt(makeScratchFolder("browser"), removeQuietly);
  const args = [
    ...FLAGS,
    ...headed
      ? []
      : [...HEADLESS_FLAGS, `--blink-settings=${[WITH_MOUSE, ...resetsTabs ? [WITHOUT_SELECTION_PASTE] : []]}`],
    ...isConfined ? CONFINING_FLAGS : [],
    ...sandbox && Deno.uid() !== 0 ? [] : ["--no-sandbox"],
    ...added,
    withAdded("--enable-features=", ENABLED_FEATURES, added),
    withAdded("--disable-features=", DISABLED_FEATURES, added),
    `--user-data-dir=${folder}/profile`,
  ];
  const child = spawn(executable, args, {
    stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"],
    // Ctrl+C is for us: the browser must stay until the record is complete.
    detached: true,
    // So that its temporary files go with the folder. A socket there has a limit on the length of its path.
    env: { ...Deno.env.toObject(), ...folder.length < 60 && { TMPDIR: folder } },
  });
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(messageOf(error)));
    child.on("exit", (code, signal) => resolve(signal ? `it was ended by ${signal}` : `it exited with code ${code}`));
  });
  if (child.pid === undefined) throw launchFailure(executable, await ended, "");
  const group = new ProcessGroup(child.pid, ended);
  owned.defer(async () => {
    group.kill();
    await ended;
  });
  let output = "";
  child.stderr!.on("data", (chunk) => output = (output + chunk).slice(-KEPT_OUTPUT_CHARS));
  const outputEnded = new Promise((resolve) => child.stderr!.on("close", resolve));

  const transport = new BatchingTransport(child.stdio[3] as Writable, child.stdio[4] as Readable, onWrite);
  const greeted = await attemptWithin(LAUNCH_TIMEOUT_MS, async () => {
    const connection = await BrowserConnection.open(transport, ended);
    return { connection, version: (await connection.send("Browser.getVersion")).product };
  });
  if (!greeted) {
    // Its exit may be heard of before its last words.
    const [cause] = await Promise.all([attemptWithin(1000, () => ended), attemptWithin(1000, () => outputEnded)]);
    throw launchFailure(executable, cause ?? "it does not speak the DevTools protocol", output);
  }
  const resources = owned.move();
  return { ...greeted, folder, sent: transport, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}
