/** What WebKitGTK's API lacks is made up for in the page. */
import { imitateDragging } from "./dragging.ts";
import { runHub } from "./hub.ts";
import { reportConsole, serveCalls } from "./page_world.ts";

/** WebKit runs the start scripts again in a document that is written anew, whose globals have stayed. */
function oncePerWorld(name: string, start: () => void): () => void {
  const mark = Symbol.for(`cmux-host.has-${name}`);
  return () => {
    if (mark in globalThis) return;
    Object.defineProperty(globalThis, mark, {});
    start();
  };
}

export default {
  /** In the agent world of every document. */
  agent: oncePerWorld("hub", runHub),
  /** In the page world of every document. */
  page: oncePerWorld("calls", serveCalls),
  /** In the page world, once the view has been watched. */
  watched: oncePerWorld("watch", () => {
    reportConsole();
    imitateDragging();
  }),
};
