/** Where a workspace's background process is reached. Every call loads this, so it imports next to nothing. */
import { EnvironmentError, messageOf } from "../../base/errors.ts";

/** It starts the process, in place of a command's name. */
export const KEEPER_ARGUMENT = "--keep-tabs";
/** macOS's limit. Linux allows four more. */
const MAX_SOCKET_BYTES = 103;

export interface Address {
  /** The workspace. */
  root: string;
  socket: string;
  /** Locked for as long as the process lives. */
  lock: string;
  /** The names of its tabs, for the process that follows it. */
  tabs: string;
  log: string;
}

/** As `loadConfig` finds it, without the cost of reading the config. */
function workspaceOf(cwd: string): string {
  for (let folder = cwd;; folder = folder.slice(0, folder.lastIndexOf("/"))) {
    try {
      Deno.statSync(`${folder}/tabspec.json`);
      return folder || "/";
    } catch {
      if (!folder) return cwd;
    }
  }
}

/** FNV-1a, since WebCrypto is slow to load. The process refuses the calls of any other workspace. */
function shortNameOf(root: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(root)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(16).padStart(16, "0");
}

/** A caller hands its environment to whoever listens there, so nobody else may be able to. */
function checkPrivate(folder: string): void {
  const { isDirectory, uid, mode } = Deno.lstatSync(folder);
  if (isDirectory && uid === Deno.uid() && !(mode! & 0o077)) return;
  throw new Error("it is not a folder that only you can open");
}

/** Makes the private folder if there is none. @throws {EnvironmentError} */
export function addressFor(cwd: string): Address {
  const root = workspaceOf(cwd);
  const [own, name] = [`tabspec_tabs_${Deno.uid()}`, shortNameOf(root)];
  const chosen = Deno.env.get("TMPDIR")?.replace(/\/+$/, "");
  const fits = chosen?.startsWith("/") &&
    new TextEncoder().encode(`${chosen}/${own}/${name}.sock`).length <= MAX_SOCKET_BYTES;
  const folder = `${fits ? chosen : "/tmp"}/${own}`;
  try {
    Deno.mkdirSync(folder, { mode: 0o700, recursive: true });
    checkPrivate(folder);
  } catch (error) {
    throw new EnvironmentError(`Cannot keep the tabs' socket in ${folder}: ${messageOf(error)}`, {
      next: "Remove it if it is there, or set TMPDIR to another folder with a short path",
    });
  }
  const stem = `${folder}/${name}`;
  return { root, socket: `${stem}.sock`, lock: `${stem}.lock`, tabs: `${stem}.json`, log: `${stem}.log` };
}

/** @returns Undefined if nothing listens. */
export function reach({ socket }: Address): Promise<Deno.UnixConn | undefined> {
  return Deno.connect({ transport: "unix", path: socket }).catch(() => undefined);
}
