/** Calls our programs in a tab's documents, and installs them where they are missing. */
import { type Asset, assetText } from "../base/assets.ts";
import type { Progress } from "../base/progress.ts";
import { encodeValue } from "../base/value_codec.ts";
import type { Verdict } from "../page/guard.ts";
import type { InputEvent } from "../page/input_events.ts";
import type { OperationArgs, OperationResult, Operations } from "../page/operations.ts";
import type { Outcome } from "../page/outcome.ts";
import type { Focus } from "../page/passwords.ts";
import {
  AGENT_GLOBAL,
  EVALUATE_GLOBAL,
  type Evaluation,
  type EvaluationOptions,
  EXTRACT_GLOBAL,
  STATE_GLOBAL,
} from "../page/protocol.ts";
import type { Driver, PageScript } from "./driver.ts";

interface Program {
  global: string;
  asset: Asset;
  world: PageScript["world"];
}

const AGENT: Program = { global: AGENT_GLOBAL, asset: "page_agent.js", world: "agent" };
const EXTRACT: Program = { global: EXTRACT_GLOBAL, asset: "page_extract.js", world: "agent" };
const STATE: Program = { global: STATE_GLOBAL, asset: "page_state.js", world: "agent" };
const EVALUATE: Program = { global: EVALUATE_GLOBAL, asset: "page_evaluate.js", world: "page" };

/** What a call gives when its program is not there. Real answers are JSON. */
const MISSING = "missing";
const FIRING_OPERATIONS: (keyof Operations)[] = ["select", "setFiles", "dispatchEvent", "drop"];
const GESTURE_EVENTS = 10;
const GESTURE_GRACE_MS = 2000;

function installer({ global, asset }: Program): string {
  const define = `Object.defineProperty(globalThis, "${global}", { __proto__: null, value: ${assetText(asset)} })`;
  return `(typeof ${global} === "undefined" && ${define}, "")`;
}

/** Must run before a page's own scripts, to get at the built-ins first. */
export function evaluateInitScript(): string {
  return installer(EVALUATE);
}

function guarded({ global, world }: Program, frameId: string, call: string): PageScript {
  return { frameId, world, expression: `typeof ${global} === "undefined" ? "${MISSING}" : ${global}${call}` };
}

/** Gives the element itself, for a driver that can work with that. */
export function elementScript(frameId: string, key: string): PageScript {
  return guarded(AGENT, frameId, `.element(${JSON.stringify(key)})`);
}

function agentCall(name: keyof Operations, args: unknown[]): string {
  return `.call("${name}", ${JSON.stringify(encodeValue(args))})`;
}

export class PageLink {
  readonly #driver: Driver;
  /** Frames whose current document is thought to have the agent. A wrong guess costs only a round trip. */
  readonly #withAgent = new Set<string>();

  constructor(driver: Driver) {
    this.#driver = driver;
    driver.events.on("navigated", ({ frameId, sameDocument }) => sameDocument || this.#withAgent.delete(frameId));
  }

  async call<Name extends keyof Operations>(
    progress: Progress,
    frameId: string,
    name: Name,
    ...args: OperationArgs<Name>
  ): Promise<Outcome<OperationResult<Name>>> {
    return JSON.parse(
      await this.#run(progress, AGENT, frameId, agentCall(name, args), FIRING_OPERATIONS.includes(name)),
    );
  }

  /** @param fn The source of a function. */
  async evaluate(
    progress: Progress,
    frameId: string,
    fn: string,
    encodedArgs: string,
    options: EvaluationOptions,
  ): Promise<Evaluation> {
    const call = `((${fn}\n), ${JSON.stringify(encodedArgs)}, ${JSON.stringify(options)})`;
    return JSON.parse(await this.#run(progress, EVALUATE, frameId, call));
  }

  async extract(progress: Progress, frameId: string, format: "markdown" | "text"): Promise<string> {
    return JSON.parse(await this.#run(progress, EXTRACT, frameId, `("${format}")`));
  }

  /** Gives the agent what its operation `state` needs. */
  async installStates(progress: Progress, frameId: string): Promise<void> {
    await this.#install(progress, STATE, frameId);
  }

  #install(progress: Progress, program: Program, frameId: string): Promise<string> {
    return this.#driver.evaluate(progress, { frameId, world: program.world, expression: installer(program) });
  }

  contentFrame(progress: Progress, frameId: string, key: string): Promise<string | undefined> {
    return this.#driver.contentFrame(progress, elementScript(frameId, key));
  }

  /** Delivers `events`, and reports what the guard in `frameId` made of them. */
  async input(progress: Progress, frameId: string, events: readonly InputEvent[]): Promise<Verdict & Focus> {
    const settle = guarded(AGENT, frameId, agentCall("settle", []));
    // A click or a key is seen through, even past the deadline: half of one would leave a button down or go unguarded.
    using whole = events.length <= GESTURE_EVENTS ? progress.outliving(GESTURE_GRACE_MS) : undefined;
    const answer = await awaitAnswer(
      progress,
      progress.finishing(this.#driver.input(whole ?? progress, events, settle)),
    );
    const outcome: Outcome<Verdict & Focus> | undefined = answer && answer !== MISSING ? JSON.parse(answer) : undefined;
    return outcome?.kind === "done" ? outcome.value : { kind: "delivered" };
  }

  async #run(
    progress: Progress,
    program: Program,
    frameId: string,
    call: string,
    firesEvents = false,
  ): Promise<string> {
    let needsInstall = program === AGENT && !this.#withAgent.has(frameId);
    while (true) {
      const script = { ...guarded(program, frameId, call), firesEvents };
      if (needsInstall && this.#driver.keepsCompiledCode) {
        await awaitAnswer(progress, this.#install(progress, program, frameId));
      } else if (needsInstall) script.expression = `(${installer(program)}, ${script.expression})`;
      const answer = await awaitAnswer(progress, this.#driver.evaluate(progress, script));
      if (program === AGENT) this.#withAgent.add(frameId);
      if (answer !== MISSING) return answer;
      needsInstall = true;
    }
  }
}

/** Keeps track of a question that is out, so that a timeout can tell a hung page from an unready element. */
async function awaitAnswer<T>(progress: Progress, answer: Promise<T>): Promise<T> {
  progress.unansweredSince = performance.now();
  try {
    return await answer;
  } finally {
    if (!progress.signal.aborted) progress.unansweredSince = undefined;
  }
}
