/** Decides one spec's requests: its routes first, then the allowed hosts, then the recording or the network. */
import { setTimeout } from "node:timers/promises";
import { messageOf, TabspecError } from "../base/errors.ts";
import { clip } from "../base/text.ts";
import type { Routes } from "../browser/routes.ts";
import { type Answer, type BrokenReply, type HeldRequest, type Interceptor, type Reply } from "../tab/interception.ts";
import { hostAndPort, isAllowed } from "./allowed_hosts.ts";
import { toReply } from "./forward.ts";
import type { Replayer } from "./har/replayer.ts";
import { isOpenReply, type OpenReply } from "./stream_server.ts";

export interface ControlOptions {
  replayer?: Replayer;
  allowedHosts?: readonly string[];
  /** How long all that a page asks for is held back, other than documents. */
  delayMs?: number;
  /** Sends a script's request to the network. */
  send(request: HeldRequest, signal: AbortSignal): Promise<Response>;
  /** Hears of each request that a route has changed and let go. */
  onRewrite?(asked: HeldRequest, changes: Partial<HeldRequest>): void;
  /** @returns A URL at which the browser gets `reply`, and then loses the connection. */
  offerBroken?(reply: BrokenReply): string;
  /** @returns A URL at which the browser gets `reply` event by event, and keeps the connection. */
  offerOpen?(reply: OpenReply): string;
  note(text: string): void;
  /** Ends the spec. */
  fail(error: TabspecError): void;
}

const NO_BYTES = new Uint8Array();

function isPreflight({ method, headers }: HeldRequest): boolean {
  return method === "OPTIONS" && "access-control-request-method" in headers;
}

/** A stub or a recording is meant to be read, whichever origin asks. */
function readable<Kind extends Reply>({ headers, url }: HeldRequest, reply: Kind): Kind {
  const { origin } = headers;
  if (!origin || origin === new URL(url).origin || reply.headers["access-control-allow-origin"]) return reply;
  const cors = {
    "access-control-allow-origin": origin,
    "access-control-allow-credentials": "true",
    "access-control-expose-headers": Object.keys(reply.headers).join(", "),
  };
  return { ...reply, headers: { ...reply.headers, ...cors } };
}

function allowPreflight(request: HeldRequest): Reply {
  const headers = {
    "access-control-allow-methods": request.headers["access-control-request-method"]!,
    "access-control-allow-headers": request.headers["access-control-request-headers"] ?? "",
  };
  return { status: 204, headers, body: NO_BYTES };
}

export class TrafficControl {
  constructor(readonly options: ControlOptions) {}

  /** Whether every request needs deciding, with or without routes. */
  get isConfining(): boolean {
    return !!(this.options.replayer || this.options.allowedHosts || this.options.delayMs);
  }

  /** Decides the requests of the context that has `routes`. */
  readonly interceptorFor = (routes: Routes): Interceptor => async (request) => {
    try {
      const answer = await this.#decide(request, routes);
      if (answer.kind === "abort" && answer.partial) {
        return { ...answer, breaksAt: this.options.offerBroken?.(readable(request, answer.partial)) };
      }
      const { offerOpen } = this.options;
      if (answer.kind === "fulfill" && answer.by === "replay" && isOpenReply(answer.reply) && offerOpen) {
        // Like a broken one, it never ends well.
        return { kind: "abort", by: "replay", code: "failed", breaksAt: offerOpen(readable(request, answer.reply)) };
      }
      return answer.kind === "fulfill" ? { ...answer, reply: readable(request, answer.reply) } : answer;
    } catch (error) {
      this.options.fail(error instanceof TabspecError ? error : new TabspecError(messageOf(error)));
      return { kind: "abort", by: this.options.replayer ? "replay" : "route", code: "failed" };
    }
  };

  async #decide(asked: HeldRequest, routes: Routes): Promise<Answer> {
    if (isPreflight(asked) && this.options.replayer) {
      return { kind: "fulfill", by: "replay", reply: allowPreflight(asked) };
    }
    if (this.options.delayMs && asked.type !== "document") await setTimeout(this.options.delayMs);
    const routed = routes.inOrder.length ? await this.route(asked, routes) : { kind: "continue" } satisfies Answer;
    if (routed.kind !== "continue") return routed;
    const answer = await this.#withoutRoutes({ ...asked, ...routed.changes });
    if (!answer && routed.changes) this.options.onRewrite?.(asked, routed.changes);
    return answer ?? routed;
  }

  /** What the routes alone make of a request. */
  async route(asked: HeldRequest, routes: Routes): Promise<Answer> {
    let changes: Partial<HeldRequest> | undefined;
    for (const route of routes.inOrder) {
      const request = { ...asked, ...changes };
      if (!routes.inOrder.includes(route) || !await route.matches(request) || route.timesLeft <= 0) continue;
      if (isPreflight(request)) return { kind: "fulfill", by: "route", reply: allowPreflight(request) };
      route.timesLeft--;
      const decision = await route.decide(request);
      if (decision.kind === "fulfill" || decision.kind === "abort") return decision;
      if (decision.changes) changes = { ...changes, ...decision.changes };
      if (decision.kind === "continue") break;
    }
    return { kind: "continue", changes };
  }

  /** Undefined if it is for the network. */
  #withoutRoutes(request: HeldRequest): Answer | Promise<never> | undefined {
    const { replayer } = this.options;
    if (!this.admits(request.url)) return { kind: "abort", by: "allowHosts", code: "blockedbyclient" };
    if (!replayer) return undefined;
    try {
      return replayer.answer(request) ?? new Promise<never>(() => {});
    } catch (error) {
      // No page can read a beacon's answer, and timing decides whether the recording has it.
      if (request.type === "ping") {
        return { kind: "fulfill", by: "replay", reply: { status: 204, headers: {}, body: NO_BYTES } };
      }
      if (request.type !== "icon") throw error;
      return { kind: "fulfill", by: "replay", reply: { status: 404, headers: {}, body: NO_BYTES } };
    }
  }

  /** Whether pages may connect to `url`. The record says so if they may not. */
  admits(url: string): boolean {
    const { allowedHosts, note } = this.options;
    if (!allowedHosts || isAllowed(allowedHosts, url)) return true;
    const { hostname, port } = hostAndPort(url);
    note(`Connections to ${hostname}:${port} were blocked. To let them through, pass --allow-host ${hostname}`);
    return false;
  }

  /** Makes a request for a script, within the same bounds as the page's own. */
  async fetch(request: HeldRequest, signal: AbortSignal): Promise<{ reply: Reply; isReplayed: boolean }> {
    let answer: Answer | undefined;
    try {
      answer = await this.#withoutRoutes(request);
    } catch (error) {
      // A script that caught this would pass with a hole in its recording.
      this.options.fail(error as TabspecError);
      throw error;
    }
    if (answer?.kind === "fulfill") return { reply: answer.reply, isReplayed: true };
    if (answer?.kind === "abort") {
      throw new TabspecError(
        answer.by === "replay"
          ? "it failed when it was recorded"
          : `${clip(request.url, 200)} is not on an allowed host`,
      );
    }
    return { reply: await toReply(await this.options.send(request, signal)), isReplayed: false };
  }
}
