/** `routeWebSocket`. The route's object in the script decides where each message goes, and this carries it there. */
import * as z from "zod";
import type { Browser } from "../../browser/browser.ts";
import { actSchema } from "../../network/sockets/page_reports.ts";
import { GOING_AWAY, type PageSocket, type Upstream } from "../../network/sockets/page_socket.ts";
import { UnrealSocket } from "../../network/sockets/unreal_socket.ts";
import type { SpecNetwork } from "../../network/spec_network.ts";
import type { RouteOrder, SocketAct, SocketNews } from "../../protocol/sockets.ts";
import { controlOf } from "../../tab/control.ts";
import { type Call, onSpec, onTabOrContext } from "../core/call.ts";
import { matcher, scriptFunction } from "../core/parameters.ts";
import { type Handed, handOwn } from "../core/remotes.ts";
import type { CallScope, OnTabOrContext } from "../core/scope.ts";
import { globToRegExp, urlTest } from "./url_glob.ts";

class RoutedSocket {
  /** What passed between the page and the route, for the record. */
  readonly #seen: UnrealSocket;
  #upstream: Upstream | undefined;
  #tellScript: (side: "page" | "server", act: SocketAct) => void = () => {};
  readonly #hasClosed = { page: false, server: false };

  constructor(readonly network: SpecNetwork, readonly socket: PageSocket) {
    network.scriptTraffic.emit("socket", this.#seen = new UnrealSocket(socket.url, "route"));
  }

  /** @param early What the page has done already. */
  hand(early: SocketAct[]): Handed {
    const { id, url, protocols, events } = this.socket;
    const handed = handOwn("socketRoute", { id, url, protocols, early }, url);
    handed.follow = (tell) => this.#tellScript = (side, act) => tell(id, side, act);
    for (const act of early) this.#fromPage(act);
    events.on("page", (act) => this.#fromPage(act));
    events.on("gone", () => {
      this.#fromPage(GOING_AWAY);
      if (this.#upstream) this.#pass("server", GOING_AWAY);
    });
    return handed;
  }

  /** Each side closes once. */
  #pass(side: "page" | "server", act: SocketAct): void {
    if (this.#hasClosed[side]) return;
    this.#hasClosed[side] = act.type === "close";
    this.#tellScript(side, act);
  }

  #fromPage(act: SocketAct): void {
    this.#seen.note("page", act);
    this.#pass("page", act);
  }

  #toPage(news: SocketNews): void {
    if (news.type === "open" && this.#seen.protocol !== undefined) return;
    this.#seen.note("server", news);
    this.socket.tell(news);
  }

  #open(): void {
    this.#toPage({ type: "open", protocol: this.socket.protocols[0] ?? "", extensions: "" });
  }

  /** Without a server to wait for, it opens once its handler has returned. */
  onHandled(): void {
    if (!this.#upstream) this.#open();
  }

  obey(order: RouteOrder): void {
    if (order.to === "network") {
      this.#upstream ??= this.network.sockets.connect(
        this.socket,
        (news) => news.type === "open" || news.type === "error" ? this.#toPage(news) : this.#pass("server", news),
      );
    } else if (order.to === "server") this.#upstream?.(order.act);
    else if (order.act.type === "message") {
      this.#open();
      this.#toPage(order.act);
    } else {
      this.#toPage(order.act);
      this.#pass("page", order.act);
    }
  }
}

const byBrowser = new WeakMap<Browser, Map<string, RoutedSocket>>();

export const routeWebSocket: Call<OnTabOrContext> = onTabOrContext({
  effect: "sets",
  needsAwait: "unlessLate",
  verb: "route the WebSocket",
  parameters: { url: matcher, handler: scriptFunction },
  async run(scope, { url, handler }) {
    const { browser, context, tab, network, progress } = scope;
    controlOf(context.driver);
    if (!byBrowser.has(browser)) byBrowser.set(browser, new Map());
    const base = context.baseUrl?.replace(/^http/i, "ws");
    await network.sockets.addRoute(progress, context, {
      tab,
      matches: urlTest(scope, typeof url === "string" ? globToRegExp(url, base) : url),
      async take(socket, early) {
        const routed = new RoutedSocket(network, socket);
        byBrowser.get(browser)!.set(socket.id, routed);
        await handler.invoke(routed.hand(early));
        routed.onHandled();
      },
    });
  },
});

/** No step: when a message comes is the page's choice. */
export const obeySocketRoute: Call<CallScope> = onSpec({
  effect: "sets",
  name: "webSocketRoute",
  isInternal: true,
  isStep: false,
  isLong: true,
  needsAwait: "never",
  defaultTimeout: "none",
  parameters: {
    id: z.string(),
    order: z.union([
      z.object({ to: z.enum(["page", "server"]), act: actSchema }),
      z.object({ to: z.literal("network") }),
    ]),
  },
  run: ({ browser }, { id, order }) => byBrowser.get(browser)?.get(id)?.obey(order),
});
