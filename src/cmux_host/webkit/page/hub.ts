/** WebKitGTK runs scripts only in the top frame. So every other document hands the top one a port, and takes calls. */
import type { FrameInfo, ScriptResult, ViewEvent, World } from "../../engine.ts";
import { listenForGood } from "../../page/lasting_listener.ts";
import { wantsGesture, watchRefusedFocus } from "./gesture.ts";
import { hear, run, tell } from "./worlds.ts";

type Place = Pick<FrameInfo, "url" | "name" | "origin">;
type FromFrame = { id: number; result: ScriptResult } | { movedTo: Place } | { hasLeft: true };

interface Child {
  window: Window;
  place: Place;
  port?: MessagePort;
  pending: Map<number, (result: ScriptResult) => void>;
}

declare const webkit: { messageHandlers: { host: { postMessage(text: string): void } } };

const GREETING = "cmux-host-frame";
const GONE: ScriptResult = { ok: false, gone: true, message: "The frame has navigated or is detached" };

const report = (event: ViewEvent) => webkit.messageHandlers.host.postMessage(JSON.stringify(event));
const here = (): Place => ({ url: location.href, name: self.name, origin: self.origin });

function serveTop(): void {
  let port: MessagePort;
  const send = (message: FromFrame) => port.postMessage(message);
  const greet = () => {
    const { port1, port2 } = new MessageChannel();
    port = port1;
    port.onmessage = async ({ data: { id, body, world } }) => {
      if (world === "page") tell("call", { id, body });
      else send({ id, result: Object.assign(await run(body), { wantsGesture: wantsGesture() }) });
    };
    top!.postMessage({ [GREETING]: here() }, "*", [port2]);
  };
  greet();
  watchRefusedFocus();
  hear("answer", send);
  listenForGood(["pageshow"], (event: PageTransitionEvent) => event.persisted && greet());
  listenForGood(["pagehide"], (event) => event.isTrusted && send({ hasLeft: true }));
  listenForGood(["hashchange"], () => send({ movedTo: here() }));
}

function serveHost(): void {
  const ids = new WeakMap<Window, string>([[self, "top"]]);
  const children = new Map<string, Child>();
  const prefix = Math.random().toString(36).slice(2, 8);
  let count = 0;
  const idOf = (window: Window) => ids.get(window) ?? ids.set(window, `${prefix}-${++count}`).get(window)!;

  function leave(child: Child | undefined): void {
    child?.pending.forEach((settle) => settle(GONE));
    delete child?.port;
  }

  listenForGood(["message"], (event: MessageEvent) => {
    const place: Place | undefined = event.data?.[GREETING];
    if (typeof place?.url !== "string") return;
    event.stopImmediatePropagation();
    const window = event.source as Window | null;
    if (!window) return;
    const frameId = idOf(window);
    leave(children.get(frameId));
    const child: Child = { window, place, port: event.ports[0], pending: new Map() };
    children.set(frameId, child);
    report({ type: "frameNavigated", frameId, url: place.url, sameDocument: false });
    child.port!.onmessage = ({ data }: MessageEvent<FromFrame>) => {
      if ("result" in data) return child.pending.get(data.id)?.(data.result);
      if ("hasLeft" in data) return leave(child);
      child.place = data.movedTo;
      report({ type: "frameNavigated", frameId, url: child.place.url, sameDocument: true });
    };
  });
  listenForGood(["DOMContentLoaded"], (event) => {
    if (event.isTrusted) report({ type: "loadState", state: "domcontentloaded" });
  });

  function dropDetached(): void {
    for (const [frameId, child] of children) {
      if (!child.window.closed) continue;
      leave(child);
      children.delete(frameId);
    }
  }

  function below(parent: Window): FrameInfo[] {
    const order = Array.from({ length: parent.length }, (_, index) => parent[index]);
    return [...children].filter(([, { window }]) => window.parent === parent)
      .sort(([, a], [, b]) => order.indexOf(a.window) - order.indexOf(b.window))
      .flatMap((
        [frameId, { window, place }],
      ) => [{ frameId, parentFrameId: idOf(parent), ...place }, ...below(window)]);
  }

  /** A greeting that has been posted arrives before this one does. */
  const greetingsHeard = () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = resolve;
      port2.postMessage(0);
    });

  Object.defineProperty(globalThis, Symbol.for("cmux-host.hub"), {
    value: {
      async frames(): Promise<FrameInfo[]> {
        await greetingsHeard();
        dropDetached();
        return [{ frameId: "top", parentFrameId: null, ...here() }, ...below(self)];
      },
      call(frameId: string, body: string, world: World): ScriptResult | Promise<ScriptResult> {
        dropDetached();
        const { port, pending } = children.get(frameId) ?? {};
        if (!port || !pending) return GONE;
        const id = ++count;
        // A frame that is removed cannot say so.
        const watch = setInterval(dropDetached, 100);
        port.postMessage({ id, body, world });
        return new Promise<ScriptResult>((resolve) => pending.set(id, resolve)).finally(() => {
          clearInterval(watch);
          pending.delete(id);
        });
      },
    },
  });
}

export function runHub(): void {
  // A page can send these too, and must not be able to say more than it could through its console.
  hear("report", ({ level, text, stack }) => {
    if (stack === undefined) report({ type: "console", level: String(level), text: String(text) });
    else report({ type: "pageError", message: String(text), stack: String(stack) });
  });
  // GTK would type the letter of a Meta chord.
  listenForGood(["keypress"], (event: KeyboardEvent) => event.isTrusted && event.metaKey && event.preventDefault());
  if (self === top) serveHost();
  else serveTop();
}
