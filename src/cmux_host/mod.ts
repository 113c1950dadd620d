/** A stand-in for the cmux app: its socket protocol over a real browser engine. */
import { resolve } from "node:path";
import { makeScratchFolder, removeQuietly } from "../base/cleanup.ts";
import type { App } from "./app.ts";
import { type DialectName, dialectOf } from "./dialect.ts";
import type { Engine } from "./engine.ts";
import { Layout } from "./layout.ts";
import { type Language, speaker } from "./messages.ts";
import { dispatcherOf, methodsOf } from "./methods/mod.ts";
import { Profiles } from "./profiles.ts";
import { clearStaleSocket, serve } from "./server.ts";
import { TIMING, type Timing } from "./timing.ts";

export interface HostOptions {
  socket: string;
  engine: "chromium" | "webkit";
  dialect: DialectName;
  language?: Language;
  /** How many of each surface's first screenshots answer `screenshot_mismatch`, in dialects that have it. */
  screenshotMismatches?: number;
  /** With it the access mode is `password`, without it `automation`. */
  password?: string;
  /** The path of the Chromium to use. */
  browser?: string;
  /** Whether Chromium keeps its own sandbox, as it does by default. */
  browserSandbox?: boolean;
  timing?: Partial<Timing>;
}

export interface Host extends AsyncDisposable {
  /** Resolves, with the cause, if the engine ends by itself. */
  died: Promise<string>;
}

async function startEngine({ engine, browser, browserSandbox = true }: HostOptions): Promise<Engine> {
  if (engine === "webkit") return (await import("./webkit/mod.ts")).startWebKit();
  return (await import("./chromium/mod.ts")).startChromium({ path: browser, sandbox: browserSandbox });
}

/**
 * Resolves once the socket takes requests.
 *
 * @throws {EnvironmentError} If the path is taken or the engine cannot start.
 */
export async function startHost(options: HostOptions): Promise<Host> {
  const { socket, password } = options;
  await clearStaleSocket(socket);
  await using owned = new AsyncDisposableStack();
  const engine = owned.use(await startEngine(options));
  const dialect = dialectOf(options.dialect);
  const methods = methodsOf(dialect);
  const app: App = {
    socketPath: resolve(socket),
    accessMode: password === undefined ? "automation" : "password",
    methodNames: ["auth.login", ...Object.keys(methods)].sort(),
    dialect,
    timing: { ...TIMING, ...options.timing },
    layout: new Layout(),
    profiles: new Profiles(engine),
    folder: owned.adopt(makeScratchFolder("cmux-host"), removeQuietly),
    say: speaker(options.language ?? "en"),
    screenshotMismatches: options.screenshotMismatches ?? 0,
    owned: owned.use(new AsyncDisposableStack()),
    lastRef: 0,
  };
  owned.use(serve(socket, dispatcherOf(app, methods), { password, dialect, timing: app.timing }));
  const resources = owned.move();
  return { died: engine.died, [Symbol.asyncDispose]: () => resources.disposeAsync() };
}
