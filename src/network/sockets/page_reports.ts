/** Hears what a tab's documents report of their WebSockets. */
import * as z from "zod";
import { decodeValue } from "../../base/value_codec.ts";
import { SOCKET_REPORT, type SocketReport } from "../../protocol/sockets.ts";
import type { Socket } from "../../tab/control.ts";
import type { Tab } from "../../tab/tab.ts";
import { PageSocket } from "./page_socket.ts";

const id = z.string();
const closure = z.object({ code: z.number().optional(), reason: z.string().optional(), wasClean: z.boolean() });
const message = z.object({ type: z.literal("message"), data: z.union([z.string(), z.instanceof(Uint8Array)]) });
export const actSchema = z.discriminatedUnion("type", [message, closure.extend({ type: z.literal("close") })]);
const news = z.discriminatedUnion("type", [
  ...actSchema.options,
  z.object({ type: z.literal("open"), protocol: z.string(), extensions: z.string() }),
  z.object({ type: z.literal("error") }),
]);
const url = z.url({ protocol: /^wss?$/ });

/** A page is not trusted. */
const reportSchema: z.ZodType<SocketReport> = z.discriminatedUnion("from", [
  z.object({ from: z.literal("constructor"), id, url, protocols: z.array(z.string()) }),
  z.object({ from: z.literal("page"), id, act: actSchema }),
  z.object({ from: z.literal("server"), id, news }),
  z.object({ from: z.literal("watcher"), url, closure, byPage: z.boolean() }),
]);

function parseReport(payload: string): SocketReport | undefined {
  if (!payload.startsWith(SOCKET_REPORT)) return undefined;
  try {
    return reportSchema.parse(decodeValue(payload.slice(SOCKET_REPORT.length), () => undefined));
  } catch {
    return undefined;
  }
}

/** @param onCreated Gets each stand-in that the tab's documents make. */
export function hearReports(tab: Tab, onCreated: (socket: PageSocket) => void): void {
  const { driver } = tab;
  const standIns = new Map<string, PageSocket>();
  /** Real ones. The driver tells of an end just before the page hears how it came about. */
  const ended: Socket[] = [];
  driver.events.on("socket", (socket) => socket.events.on("close", () => ended.push(socket)));
  driver.events.on("binding", ({ frameId, payload }) => {
    const report = parseReport(payload);
    if (report?.from === "constructor") {
      const socket = new PageSocket(tab, frameId, report.id, report.url, report.protocols);
      standIns.set(socket.id, socket);
      onCreated(socket);
    } else if (report?.from === "watcher") {
      const socket = ended.findLast(({ url, closure }) => url === report.url && !closure);
      if (socket) socket.closure = { ...report.closure, by: report.byPage ? "page" : "server" };
    } else if (report?.from === "page") standIns.get(report.id)?.events.emit("page", report.act);
    else if (report) standIns.get(report.id)?.events.emit("server", report.news);
  });

  const end = (isGone: (frameId: string) => boolean) => {
    for (const socket of standIns.values()) if (isGone(socket.frameId) && standIns.delete(socket.id)) socket.end();
  };
  driver.events.on("navigated", ({ frameId, sameDocument }) => sameDocument || end((each) => each === frameId));
  driver.events.on("framesChanged", () => end((frameId) => !driver.frames().some(({ id }) => id === frameId)));
  driver.events.on("closed", () => end(() => true));
}
