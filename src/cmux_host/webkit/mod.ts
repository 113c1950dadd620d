/** Real WebKit for the cmux host: WebKitGTK, held by a gjs program. */
import { assetPath } from "../../base/assets.ts";
import { makeScratchFolder, removeQuietly } from "../../base/cleanup.ts";
import { EnvironmentError, messageOf } from "../../base/errors.ts";
import { Progress } from "../../base/progress.ts";
import type { Engine } from "../engine.ts";
import { Connection } from "./connection.ts";
import { Display } from "./display.ts";
import { canSandbox, environmentIn, existingDisplay } from "./environment.ts";
import { INSTALL_ADVICE, Program } from "./program.ts";
import { createProfile, ownScripts } from "./remotes.ts";

const START_LIMIT_MS = 60_000;

/** @throws {EnvironmentError} */
export async function startWebKit(): Promise<Engine> {
  await using starting = new AsyncDisposableStack();
  using progress = new Progress(undefined, START_LIMIT_MS);
  const folder = starting.adopt(makeScratchFolder("webkit"), removeQuietly);
  const env = environmentIn(folder);
  try {
    const sandbox = await progress.race(canSandbox(env));
    const display = existingDisplay() ?? await progress.race(starting.use(new Display(folder, env)).variables());
    const program = starting.use(new Program("gjs", ["-m", assetPath("webkit_engine.js")], { ...env, ...display }));
    const connection = new Connection(program);
    await progress.race(connection.request("start", { folder, sandbox, scripts: ownScripts() }));

    const running = starting.move();
    let disposal: Promise<void> | undefined;
    return {
      died: new Promise((resolve) => connection.ended.then((cause) => disposal || resolve(cause))),
      createProfile: () => createProfile(connection),
      [Symbol.asyncDispose]: () => disposal ??= running.disposeAsync(),
    };
  } catch (error) {
    if (error instanceof EnvironmentError) throw error;
    const message = messageOf(error);
    const next = /cannot open display/i.test(message) ? "Unset DISPLAY, and the host starts its own." : INSTALL_ADVICE;
    throw new EnvironmentError(`The WebKit engine did not start: ${message}`, { next, cause: error });
  }
}
