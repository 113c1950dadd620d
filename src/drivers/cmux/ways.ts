import { EnvironmentError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import type { CmuxWay, WayChoice } from "../../tab/capabilities.ts";
import type { ContextDriver, ContextOptions } from "../../tab/driver.ts";
import { CmuxBackend } from "./backend.ts";
import { CmuxContext } from "./context.ts";
import { CmuxDriver } from "./driver.ts";
import { ReplDriver } from "./repl/driver.ts";
import { findReplFault } from "./repl/probe.ts";
import { connectCmux, type Meter } from "./socket/mod.ts";

/** A cmux that is driven by its REPL where that works, and else by its methods. */
export class EitherWayBackend extends CmuxBackend {
  #way: Promise<CmuxWay> | undefined;

  constructor(socket: string | undefined, readonly choice: WayChoice, meter?: Meter) {
    super(socket, meter, async (progress, profile, options) => {
      const Driver = await this.#wayFor(options) === "repl" ? ReplDriver : CmuxDriver;
      return await CmuxContext.open(progress, profile, options, Driver);
    });
  }

  way(): Promise<CmuxWay> {
    return this.#way ??= this.#choose();
  }

  async #choose(): Promise<CmuxWay> {
    if (this.choice === "methods") return "methods";
    await using client = await connectCmux({ socket: this.socket });
    const fault = await findReplFault(client);
    if (!fault) return "repl";
    if (this.choice === "auto") return "methods";
    throw new EnvironmentError(`Cannot drive cmux by its REPL: ${fault}`, {
      next: "It needs cmux 0.65.1 or later, on this machine. Update cmux and tabspec, or leave out --cmux-way",
    });
  }

  /**
   * A session would take over the downloads and popups of a surface of the user's, and newer cmux would deny their own
   * commands on it. So there the REPL must be asked for.
   */
  #wayFor({ surface }: ContextOptions): Promise<CmuxWay> | CmuxWay {
    return surface !== undefined && this.choice === "auto" ? "methods" : this.way();
  }

  /** The way is chosen first, so that nothing is left to release if that fails. */
  override async open(progress: Progress, options: ContextOptions): Promise<ContextDriver> {
    await progress.race(Promise.all([this.#wayFor(options), options.surface ?? this.version()]));
    return await super.open(progress, options);
  }
}
