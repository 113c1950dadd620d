/** The worlds of one document share nothing but DOM events. */
import type { ScriptResult } from "../../engine.ts";
import { listenForGood } from "../../page/lasting_listener.ts";

interface Messages {
  call: { id: number; body: string };
  answer: { id: number; result: ScriptResult };
  /** With a stack it is an uncaught error. */
  report: { level: string; text: string; stack?: string };
}

// Taken before the page can replace them.
const { parse, stringify } = JSON;
const Message = CustomEvent;
const dispatch = dispatchEvent.bind(globalThis);
const AsyncFunction = (async () => {}).constructor;

export function tell<Name extends keyof Messages>(name: Name, message: Messages[Name]): void {
  dispatch(new Message(`cmux-host-${name}`, { detail: stringify(message) }));
}

export function hear<Name extends keyof Messages>(name: Name, listener: (message: Messages[Name]) => void): void {
  listenForGood([`cmux-host-${name}`], (event: CustomEvent<string>) => listener(parse(event.detail)));
}

/** Runs `body` in this world. */
export async function run(body: string): Promise<ScriptResult> {
  try {
    return { ok: true, json: stringify(await AsyncFunction(body)()) };
  } catch (error) {
    return { ok: false, message: String(error) };
  }
}
