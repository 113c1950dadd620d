/** What a page, the host and a script say to each other of a WebSocket that we stand in for. */

/** The global under which the page's program is installed. */
export const SOCKETS_GLOBAL = "__tabspecSockets";
/** Sets its reports apart from the calls of exposed functions, which come the same way. */
export const SOCKET_REPORT = "socket ";

export type Payload = string | Uint8Array;

export interface Closure {
  code?: number;
  reason?: string;
  wasClean: boolean;
}

/** What the code that holds a socket hears from its far end. */
export type SocketNews =
  | { type: "open"; protocol: string; extensions: string }
  | { type: "message"; data: Payload }
  | { type: "error" }
  | ({ type: "close" } & Closure);

/** What that code does with it. */
export type SocketAct = Extract<SocketNews, { type: "message" | "close" }>;

export type SocketCommand =
  | { to: "page"; news: SocketNews }
  | { to: "server"; act: SocketAct }
  /** Opens the real socket. With `passesThrough`, the page joins it to the stand-in and tells no more of either. */
  | { to: "network"; passesThrough: boolean };

export type SocketReport =
  | { from: "constructor"; id: string; url: string; protocols: string[] }
  | { from: "page"; id: string; act: SocketAct }
  | { from: "server"; id: string; news: SocketNews }
  /** How a real socket ended, which the browser does not tell a driver. */
  | { from: "watcher"; url: string; closure: Closure; byPage: boolean };

/** What a route's object in the script asks of the host. */
export type RouteOrder = { to: "page" | "server"; act: SocketAct } | { to: "network" };
