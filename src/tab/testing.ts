/** A real `Tab` over a driver and a page that do what a test has scripted. It needs no browser and no build. */
import { Emitter } from "../base/emitter.ts";
import { Progress } from "../base/progress.ts";
import type { Verdict } from "../page/guard.ts";
import type { InputEvent } from "../page/input_events.ts";
import type { Outcome } from "../page/outcome.ts";
import { ActionClock } from "./arrivals.ts";
import type { Feature } from "./capabilities.ts";
import type { Body, Driver, DriverEvents, Exchange, FrameInfo, Viewport } from "./driver.ts";
import type { PageLink } from "./page_link.ts";
import { Tab } from "./tab.ts";
import type { Target } from "./target.ts";

export const MAIN = "main";

type Answer = Outcome<unknown> | Error;

/** Only the primitives that waiting and input are built on. */
class ScriptedDriver implements Partial<Driver> {
  readonly events: Emitter<DriverEvents> = new Emitter();
  readonly lacks: Set<Feature> = new Set();
  readonly frameList: FrameInfo[] = [{ id: MAIN, name: "", url: "about:blank" }];
  /** Each batch of input that was sent. */
  readonly inputs: (readonly InputEvent[])[] = [];
  /** What becomes of a batch. By default it is delivered. */
  onInput: () => Verdict | void = () => {};

  frames(): FrameInfo[] {
    return this.frameList;
  }

  viewport(): Viewport {
    return { width: 800, height: 600, deviceScaleFactor: 1 };
  }

  navigate(_: Progress, to: URL | string): Promise<void> {
    this.start(`${to}`);
    this.commit(`${to}`);
    return Promise.resolve();
  }

  contentFrame(): Promise<string | undefined> {
    return Promise.resolve(this.frameList[1]?.id);
  }

  input(_: Progress, events: readonly InputEvent[]): Promise<string> {
    this.inputs.push(events);
    return Promise.resolve(JSON.stringify(done(this.onInput() ?? { kind: "delivered" })));
  }

  start(url: string, frameId = MAIN): void {
    this.events.emit("navigationStarted", { frameId, url });
  }

  commit(url: string, { frameId = MAIN, ...rest }: Partial<DriverEvents["navigated"]> = {}): void {
    this.frameList.find(({ id }) => id === frameId)!.url = url;
    this.events.emit("navigated", { frameId, url, sameDocument: false, ...rest });
  }

  reach(state: DriverEvents["loadState"]["state"], error?: string): void {
    this.events.emit("loadState", { frameId: MAIN, state, error });
  }

  /** Begins a request, which the test then answers and ends. */
  request(
    url: string,
    fields: Partial<Exchange> = {},
  ): { exchange: Exchange; respond(status?: number): void; end(): void } {
    const { promise: body, resolve } = Promise.withResolvers<Body>();
    const usual = { method: "GET", type: "fetch", requestHeaders: {}, isMainDocument: false, byBrowser: false };
    const exchange: Exchange = { ...usual, url, body, ...fields };
    this.events.emit("request", exchange);
    return {
      exchange,
      respond: (status = 200) => {
        exchange.response = { status, statusText: "", headers: {}, fromServiceWorker: false };
        this.events.emit("response", exchange);
      },
      end: () => resolve({ bytes: new Uint8Array() }),
    };
  }
}

export function done(value?: unknown): Answer {
  return { kind: "done", value };
}

export function notYet(reason: string): Answer {
  return { kind: "notYet", reason };
}

export function targetFor(selector: string): Target {
  return { frameId: MAIN, steps: [{ by: "selector", selector }], strict: false };
}

/** @param script For each page operation, its answers in turn. The last one is repeated, and an error is thrown. */
export function scriptedTab(
  script: Record<string, Answer[]> = {},
): { tab: Tab; driver: ScriptedDriver; progress: Progress; asked: string[] } {
  const driver = new ScriptedDriver();
  const tab = new Tab(driver as Partial<Driver> as Driver, new ActionClock());
  const asked: string[] = [];
  const call = (_: Progress, frameId: string, name: string) => {
    asked.push(frameId === MAIN ? name : `${name} in ${frameId}`);
    const answers = script[name] ?? [new Error(`The test has no answer for ${name}`)];
    const answer = answers.length > 1 ? answers.shift()! : answers[0]!;
    return answer instanceof Error ? Promise.reject(answer) : Promise.resolve(answer);
  };
  tab.link.call = call as PageLink["call"];
  return { tab, driver, progress: new Progress(), asked };
}

/** Whether `promise` is still open once all that needs no further event has run. */
export function isPending(promise: Promise<unknown>): Promise<boolean> {
  return Promise.race([
    promise.then(() => false, () => false),
    new Promise<boolean>((resolve) => setTimeout(resolve, 0, true)),
  ]);
}
