/** What WebKitGTK's API lacks is made up for in the page. */
import { imitateDragging } from "./dragging.ts";
import { runHub } from "./hub.ts";
import { reportConsole, serveCalls } from "./page_world.ts";

const WATCHED = Symbol.for("cmux-host.watched");

export default {
  /** In the agent world of every document. */
  agent: runHub,
  /** In the page world of every document. */
  page: serveCalls,
  /** In the page world, once the view has been watched. */
  watched(): void {
    if (WATCHED in globalThis) return;
    Object.defineProperty(globalThis, WATCHED, {});
    reportConsole();
    imitateDragging();
  },
};
