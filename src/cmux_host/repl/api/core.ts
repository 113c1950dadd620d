/** What the parts of the API need of a page and a frame. */
import type { createKeyboard, createMouse } from "./input.ts";
import type { Session } from "./session.ts";

export type PageFunction = string | ((...args: never[]) => unknown);

export interface FrameCore {
  readonly _id: string | undefined;
  page(): PageCore;
  parentFrame(): FrameCore | null;
  _run<Result>(world: "page" | "agent", action: PageFunction, args?: unknown[], handles?: string[]): Promise<Result>;
  _inPage(action: PageFunction, arg: unknown, handles?: string[]): Promise<unknown>;
  _origin(): Promise<{ x: number; y: number }>;
}

export interface PageCore {
  readonly _session: Pick<Session<never>, "call" | "poll">;
  readonly keyboard: ReturnType<typeof createKeyboard>;
  readonly mouse: ReturnType<typeof createMouse>;
  mainFrame(): FrameCore;
  frames(): FrameCore[];
  _call<Result = unknown>(name: string, params?: object): Promise<Result>;
  _input(name: string, params: object): Promise<void>;
  _unlessBlocked<T>(work: () => Promise<T>): Promise<T>;
  _frameFor(id: string, parent: FrameCore): FrameCore;
  _refresh(): Promise<void>;
}
