/** Decides one spec's WebSockets: its routes first, then the allowed hosts, then the recording or the network. */
import { assetText } from "../../base/assets.ts";
import { messageOf, TabspecError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import { clip } from "../../base/text.ts";
import type { Context } from "../../browser/context.ts";
import { type SocketAct, type SocketNews, SOCKETS_GLOBAL } from "../../protocol/sockets.ts";
import type { Tab } from "../../tab/tab.ts";
import { REFUSED } from "../har/conversation.ts";
import type { SocketReplayer } from "../har/socket_replayer.ts";
import type { TrafficControl } from "../traffic_control.ts";
import { hearReports } from "./page_reports.ts";
import { GOING_AWAY, type PageSocket, type Upstream } from "./page_socket.ts";
import { UnrealSocket } from "./unreal_socket.ts";

export interface SocketRoute {
  /** Without it, it is for all the context's pages. */
  tab: Tab | undefined;
  matches(url: string): Promise<boolean>;
  /** @param early What the page did with the socket while a route was being chosen. */
  take(socket: PageSocket, early: SocketAct[]): Promise<void>;
}

/** An expression that has a document's sockets watched, or replaced by stand-ins. */
function socketScript(job: "watch" | "standIn"): string {
  return `(globalThis.${SOCKETS_GLOBAL} ??= ${assetText("page_sockets.js")}).${job}()`;
}

export class SocketControl {
  /** Oldest first. A context is here once its pages' reports are heard. */
  readonly #routes = new Map<Context, SocketRoute[]>();
  readonly #standingIn = new Map<Context, Promise<void>>();

  constructor(readonly traffic: TrafficControl, readonly replayer: SocketReplayer | undefined) {}

  async #install(progress: Progress, context: Context, job: "watch" | "standIn"): Promise<void> {
    if (!this.#routes.has(context)) {
      this.#routes.set(context, []);
      const hear = (tab: Tab) => hearReports(tab, (socket) => this.#onCreated(context, socket));
      context.tabs.forEach(hear);
      context.events.on("tab", hear);
    }
    const { driver } = context;
    await Promise.all([
      driver.emulate(progress, { hasBinding: true }),
      driver.addInitScript(progress, socketScript(job)),
    ]);
    const expression = `${socketScript(job)}, ""`;
    // A document that goes meanwhile is followed by one that has the init script.
    await Promise.allSettled(
      context.openTabs.flatMap(({ driver }) =>
        driver.frames().map(({ id }) => driver.evaluate(progress, { frameId: id, world: "page", expression }))
      ),
    );
  }

  /** Has the context's documents say how their sockets end, which a recording needs. */
  watch(progress: Progress, context: Context): Promise<void> {
    return this.#install(progress, context, "watch");
  }

  /** Has the sockets of the context's documents held from now on. Until something needs that, they are the browser's own. */
  standIn(progress: Progress, context: Context): Promise<void> {
    if (!this.#standingIn.has(context)) this.#standingIn.set(context, this.#install(progress, context, "standIn"));
    return this.#standingIn.get(context)!;
  }

  /** It is in force at once. */
  addRoute(progress: Progress, context: Context, route: SocketRoute): Promise<void> {
    const ready = this.standIn(progress, context);
    this.#routes.get(context)!.push(route);
    return ready;
  }

  /** A page's routes come before its context's, and newer ones first. */
  async #routeFor(context: Context, { tab, url }: PageSocket): Promise<SocketRoute | undefined> {
    for (const owner of [tab, undefined]) {
      for (const route of this.#routes.get(context)!.toReversed()) {
        if (route.tab === owner && await route.matches(url)) return route;
      }
    }
  }

  async #onCreated(context: Context, socket: PageSocket): Promise<void> {
    const early: SocketAct[] = [];
    const stopKeeping = socket.events.on("page", (act) => early.push(act));
    try {
      const route = await this.#routeFor(context, socket);
      stopKeeping();
      if (socket.isGone) return;
      if (route) return await route.take(socket, early);
      if (!this.replayer) return socket.command({ to: "network", passesThrough: true });
      const upstream = this.connect(socket, (news) => socket.tell(news));
      early.forEach(upstream);
      socket.events.on("page", upstream);
    } catch (error) {
      const cause = messageOf(error).replace("the predicate threw", "its handler threw");
      this.traffic.options.fail(new TabspecError(`Cannot route the WebSocket ${clip(socket.url, 200)}: ${cause}`));
    }
  }

  /** Joins a stand-in to its server, or to the recording of that. */
  connect(socket: PageSocket, hear: (news: SocketNews) => void): Upstream {
    if (this.replayer) return this.#replay(this.replayer, socket, hear);
    socket.events.on("server", hear);
    socket.command({ to: "network", passesThrough: false });
    return (act) => socket.command({ to: "server", act });
  }

  #replay(replayer: SocketReplayer, socket: PageSocket, hear: (news: SocketNews) => void): Upstream {
    const isAdmitted = this.traffic.admits(socket.url);
    const seen = new UnrealSocket(socket.url, isAdmitted ? "replay" : "allowHosts");
    socket.tab.driver.events.emit("socket", seen);
    const tell = (news: SocketNews) => (seen.note("server", news), hear(news));
    const upstream = isAdmitted ? replayer.connect(socket, tell) : void REFUSED.forEach(tell);
    const pass: Upstream = (act) => (seen.note("page", act), upstream?.(act));
    socket.events.on("gone", () => pass(GOING_AWAY));
    return pass;
  }
}
