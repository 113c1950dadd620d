import { join } from "node:path";
import { EnvironmentError } from "../../../base/errors.ts";
import { relayPort } from "./connection.ts";

export type Env = Record<string, string | undefined>;

/** Where to look for cmux's files, and whose they must be. */
export interface Places {
  home: string | undefined;
  tmp: string;
  uid: number | null;
}

/** The address that the user gave, which gets no fallback. */
export function givenAddress(socket: string | undefined, env: Env): string | undefined {
  if (socket) return socket;
  const [current, older] = [env.CMUX_SOCKET_PATH?.trim(), env.CMUX_SOCKET?.trim()];
  if (current && older && current !== older) {
    throw new EnvironmentError(
      `Cannot choose a cmux socket: CMUX_SOCKET_PATH is "${current}" but CMUX_SOCKET is "${older}"`,
      { next: "Unset CMUX_SOCKET, or give both the same value" },
    );
  }
  return current || older || undefined;
}

/** Anyone can plant a file or a link in /tmp, and would then be sent the password. */
async function ownedFile(path: string, { uid }: Places): Promise<Deno.FileInfo | "missing" | "foreign"> {
  try {
    const [link, target] = await Promise.all([Deno.lstat(path), Deno.stat(path)]);
    return link.uid === uid && target.uid === uid ? target : "foreign";
  } catch {
    return "missing";
  }
}

async function readPointer(path: string, places: Places): Promise<string | undefined> {
  const file = await ownedFile(path, places);
  if (typeof file === "string" || !file.isFile) return undefined;
  return (await Deno.readTextFile(path).catch(() => "")).trim() || undefined;
}

/** The addresses worth trying, best first. `note` hears about those passed over. */
export async function* defaultAddresses(places: Places, note: (line: string) => void): AsyncGenerator<string> {
  const { home, tmp, uid } = places;
  const inHome = (...names: string[]) => home ? join(home, ...names) : undefined;
  const state = (name: string) => inHome(".local/state/cmux", name);
  const oldState = (name: string) => inHome("Library/Application Support/cmux", name);
  const namedIn = (path: string | undefined) => path && readPointer(path, places);
  const usual = [
    state("cmux.sock"),
    await namedIn(state("last-socket-path")),
    await namedIn(join(tmp, "cmux-last-socket-path")),
    join(tmp, "cmux.sock"),
    state(`cmux-${uid}.sock`),
    join(tmp, `cmux-${uid}.sock`),
  ];
  const otherBuilds = [
    oldState("cmux.sock"),
    await namedIn(oldState("last-socket-path")),
    ...["nightly", "staging", "debug"].map((build) => join(tmp, `cmux-${build}.sock`)),
  ];
  for (const path of new Set([...usual, ...otherBuilds])) {
    if (!path) continue;
    const file = await ownedFile(path, places);
    if (file === "foreign") note(`${path}: belongs to another user`);
    else if (file !== "missing" && file.isSocket) yield path;
    else if (usual.includes(path)) note(`${path}: no socket`);
  }
  const relay = await namedIn(inHome(".cmux/socket_addr"));
  if (relay && relayPort(relay) !== undefined) yield relay;
}
