/** All that stands between one spec's pages and the network. */
import { Emitter } from "../base/emitter.ts";
import { TabspecError } from "../base/errors.ts";
import type { Progress } from "../base/progress.ts";
import { clip } from "../base/text.ts";
import type { Context } from "../browser/context.ts";
import type { Routes } from "../browser/routes.ts";
import type { Recorder } from "../evidence/recorder.ts";
import { unsupported } from "../tab/capabilities.ts";
import type { ContextOptions, Driver, DriverEvents, Exchange } from "../tab/driver.ts";
import { hostAndPort } from "./allowed_hosts.ts";
import { BreakingServer } from "./breaking_server.ts";
import { send } from "./forward.ts";
import { PendingArchives } from "./har/pending_archives.ts";
import type { FoundRecording } from "./har/recordings.ts";
import { Replayer } from "./har/replayer.ts";
import type { Ignored } from "./har/request_key.ts";
import { SocketReplayer } from "./har/socket_replayer.ts";
import { type LocalServer, NETWORK_ERROR, plain, proxyTo, serveLocally, type Source } from "./local_server.ts";
import { OriginMap } from "./origin_map.ts";
import { Rewrites } from "./rewrites.ts";
import { type Site, siteIcon, siteSource } from "./site_files.ts";
import { SocketControl } from "./sockets/socket_control.ts";
import { isOpenReply, StreamServer } from "./stream_server.ts";
import { TrafficControl } from "./traffic_control.ts";

/** The two ends of every race between a spec and its page's loading. `stabilize` runs a spec at both. */
export type Pace = "slowServer" | "patient";

const SLOW_ANSWER_MS = 250;

export interface NetworkPlan {
  pace?: Pace;
  site?: Site;
  baseUrl?: string;
  recording?: FoundRecording;
  ignored: Ignored;
  isRecorded: boolean;
  allowHosts?: readonly string[];
  /** Whether the driver can hold any request. If not, the base URL must be a server of ours. */
  canIntercept: boolean;
}

/** The base URL at which a recording was made. Other tools do not say, so then it is that of its first page. */
function recordedBaseOf({ baseUrl, exchanges }: FoundRecording, given: string | undefined): string | undefined {
  if (baseUrl) return baseUrl;
  const origin = given && `${new URL(given).origin}/`;
  if (origin && exchanges.some(({ request }) => request.url.startsWith(origin))) return given;
  const first = exchanges.find(({ isDocument }) => isDocument) ?? exchanges[0];
  return first ? new URL("/", first.request.url).href : given;
}

export class SpecNetwork implements AsyncDisposable {
  readonly baseUrl: string | undefined;
  readonly control: TrafficControl;
  readonly sockets: SocketControl;
  readonly archives: PendingArchives = new PendingArchives();
  /** Tells the recorder of requests that are made for the script, outside any page. */
  readonly scriptTraffic: Emitter<DriverEvents> = new Emitter();
  readonly #server: LocalServer | undefined;
  readonly #breaking: BreakingServer | undefined;
  readonly #streams: StreamServer | undefined;
  /** From where the site really is to where our server stands in for it. */
  readonly #toServer: OriginMap;
  readonly #rewrites = new Rewrites(this.scriptTraffic);
  readonly #intercepting = new Map<Context, Promise<void>>();

  constructor(readonly plan: NetworkPlan, readonly recorder: Recorder, readonly fail: (error: TabspecError) => void) {
    const { recording, ignored, allowHosts } = plan;
    const recordedBase = recording && recordedBaseOf(recording, plan.baseUrl);
    const realBase = plan.baseUrl ?? recordedBase;
    const source = this.#source();
    this.#server = source && serveLocally(source);
    this.#toServer = new OriginMap(realBase, this.#server?.url);
    this.baseUrl = realBase ? this.#toServer.text(realBase) : this.#server?.url;

    const hasBroken = recording?.exchanges.some(({ outcome }) => outcome.kind === "broken");
    const breaking = this.#breaking = hasBroken && plan.canIntercept ? new BreakingServer() : undefined;
    const hasOpen = recording?.exchanges.some(({ outcome }) => outcome.kind === "reply" && isOpenReply(outcome.reply));
    const streams = this.#streams = hasOpen && plan.canIntercept ? new StreamServer() : undefined;

    for (const file of recording?.files ?? []) recorder.noteFileRecord("replayed", file);
    const base = this.baseUrl && hostAndPort(this.baseUrl);
    this.control = new TrafficControl({
      replayer: recording &&
        new Replayer(recording, {
          name: recording.name,
          ignored,
          recordedBase,
          liveBase: this.baseUrl,
          secrets: recorder.redactor,
        }),
      allowedHosts: allowHosts && [...allowHosts, ...base ? [`${base.hostname}:${base.port}`] : []],
      // Sent to our own server, it would meet the route that is making it.
      send: (request, signal) =>
        (this.#server?.interceptor && request.url.startsWith(this.#server.url) ? source! : send)(request, signal),
      delayMs: plan.pace === "slowServer" ? SLOW_ANSWER_MS : undefined,
      offerBroken: breaking && ((reply) => breaking.offer(reply)),
      offerOpen: streams && ((reply) => streams.offer(reply, this.control.options.replayer!.cues)),
      onRewrite: (asked, changes) => {
        if (plan.isRecorded || !this.archives.isEmpty) this.#rewrites.add(asked, changes);
        // The record has the request as the page made it, which hides where it went.
        if (changes.url && !changes.url.startsWith(this.#server?.url ?? "-")) recorder.noteUnrecorded(changes.url);
        else if (changes.method && changes.method !== asked.method) recorder.noteUnrecorded(asked.url);
      },
      note: (text) => recorder.note(text),
      fail,
    });
    const { replayer } = this.control.options;
    this.sockets = new SocketControl(
      this.control,
      recording && replayer && new SocketReplayer(recording, replayer, this.control.options),
    );
    const { params = [], fields = [] } = replayer?.ignored ?? {};
    const reads = recording?.readsRace || undefined;
    if (params.length || fields.length || reads) {
      recorder.record.context.ignored = { params: [...params], fields: [...fields], ...reads && { reads } };
    }
  }

  #source(): Source | undefined {
    const { plan: { site, baseUrl, recording, isRecorded, canIntercept }, recorder } = this;
    // The interceptor answers all that comes there.
    if (recording) return canIntercept ? undefined : () => Promise.resolve(plain(404, ""));
    if (!site) return isRecorded && baseUrl && !canIntercept ? proxyTo(baseUrl) : undefined;
    const icon = siteIcon(site);
    if (icon) recorder.noteFile("served", icon.path, icon.found);
    return siteSource(site, ({ path, found }) => recorder.noteFile("served", path, found));
  }

  /** Those requests, in the shape in which a recorder watches a tab. */
  get scriptSource(): Pick<Driver, "events" | "lacks" | "frames"> {
    return { events: this.scriptTraffic, lacks: new Set(), frames: () => [] };
  }

  /** The base URL, if a server of ours stands there. */
  get servedUrl(): string | undefined {
    return this.#server && this.baseUrl;
  }

  get contextOptions(): Pick<ContextOptions, "baseUrl" | "servesBaseUrl" | "reachableHosts"> {
    const { replayer, allowedHosts } = this.control.options;
    const ours = [this.#breaking, this.#streams].flatMap((server) => server?.host ?? []);
    return { baseUrl: this.baseUrl, servesBaseUrl: !!this.#server, reachableHosts: replayer ? ours : allowedHosts };
  }

  async attach(progress: Progress, context: Context): Promise<void> {
    const { firstTab: { driver }, routes } = context;
    if (this.#server && !this.plan.canIntercept) this.#server.interceptor = this.control.interceptorFor(routes);
    if (driver.onServed) this.#server?.events.on("exchange", (exchange) => driver.onServed!(exchange));
    this.#watch(driver, routes);
    context.events.on("tab", ({ driver, opener }) => opener || this.#watch(driver, routes));
    // A replay sees the files of a submitted form, which the browser shows only in a request that it holds.
    if (this.control.isConfining || (this.plan.isRecorded && this.plan.canIntercept)) {
      await this.intercept(progress, context);
    }
    if (!context.driver.control) return;
    if (this.plan.isRecorded) await this.sockets.watch(progress, context);
    else if (this.plan.recording?.sockets.length) await this.sockets.standIn(progress, context);
  }

  /** Has a context's requests held from now on. Until something needs that, they are not slowed by it. */
  intercept(progress: Progress, context: Context): Promise<void> {
    const holding = this.#intercepting.get(context) ??
      context.driver.intercept(progress, this.control.interceptorFor(context.routes), this.fail);
    this.#intercepting.set(context, holding);
    return holding;
  }

  /** Where the tab must go for `url`. @throws {TabspecError} If that would leave the replay or the allowed hosts. */
  destinationOf(url: URL): URL {
    const moved = new URL(this.#toServer.text(url.href));
    const isLive = moved.protocol.startsWith("http") && !this.plan.canIntercept &&
      !moved.href.startsWith(this.#server?.url ?? "-");
    if (isLive && this.plan.recording) {
      throw unsupported("interception", `${moved.origin} is not the base URL's origin`);
    }
    return moved;
  }

  #watch({ events }: Driver, routes: Routes): void {
    const { plan: { recording, canIntercept }, recorder } = this;
    events.on("popup", (popup) => this.#watch(popup, routes));
    events.on("connection", ({ url }) => {
      if (!this.control.admits(url) || !recording) return;
      if (!canIntercept) recorder.note(`Not replayed, since cmux cannot hold it: WebSocket ${clip(url, 200)}`);
      else if (!url.startsWith("ws")) {
        recorder.note(`Recordings have no WebTransport, so ${clip(url, 200)} was blocked`);
      }
    });
    events.on("socket", (socket) => {
      if (socket.answeredBy) return;
      if (!this.control.admits(socket.url)) socket.answeredBy = "allowHosts";
      else if (!socket.isIdle) this.sockets.replayer?.onBlocked(socket.url);
    });
    events.on("response", (exchange) => void this.#rewrites.onResponse(exchange));
    events.on("request", (exchange) => exchange.beganAt && !exchange.byBrowser && this.#onEscape(exchange, routes));
  }

  /** A request that the driver heard of only after it had gone out. */
  async #onEscape({ method, url, type, requestHeaders: headers }: Exchange, routes: Routes): Promise<void> {
    if (url === NETWORK_ERROR.location) return;
    if (this.plan.recording) this.recorder.note(`Not replayed, since cmux cannot hold it: ${type} ${clip(url, 200)}`);
    const answer = await this.control.route({ method, url, type, headers }, routes).catch(() => undefined);
    if (answer?.kind === "continue" && !answer.changes) return;
    const { message, next } = unsupported("interception");
    const error = new TabspecError(`Cannot route the ${type} ${clip(url, 200)}: ${message}`, { next });
    this.fail(Object.assign(error, { name: "UnsupportedError" }));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.sockets.replayer?.[Symbol.dispose]();
    this.#breaking?.[Symbol.dispose]();
    await this.#streams?.[Symbol.asyncDispose]();
    await this.#server?.[Symbol.asyncDispose]();
  }
}
