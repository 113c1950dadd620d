/** Watches what test code reads of files and the environment, and notices what no record could vouch for. */
import childProcess from "node:child_process";
import { createHash } from "node:crypto";
import dgram from "node:dgram";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";
import { resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import threads from "node:worker_threads";
import type { CodeEvidence } from "../protocol/messages.ts";
import { ALL_VARIABLES } from "../protocol/suite.ts";

/** These tell no more than a file's bytes do, but for its times. */
const READS = /^(readFile|createReadStream|exists|access|l?stat|realpath)(Sync)?$/;
/** These work on what another has opened, or change nothing that a test could be about. */
const HARMLESS = /^(read|readv|write|writev|close|f(stat|sync|datasync)|mkdir)(Sync)?$|^[A-Z_]/;

const { readFileSync, statSync } = fs;
const files = new Map<string, CodeEvidence["files"][number]>();
const variables = new Set<string>();
let unrepeatable: string | undefined;
let isOurs = false;

/** Does work of our own, which is no input of a test's. */
export function unwatched<T>(work: () => T): T {
  const before = isOurs;
  isOurs = true;
  try {
    return work();
  } finally {
    isOurs = before;
  }
}

function factsOf(path: string): Omit<CodeEvidence["files"][number], "path"> {
  try {
    const info = statSync(path);
    if (info.isDirectory()) return { folder: true };
    if (!info.isFile()) unrepeatable ??= `it reads ${path}, which is no regular file`;
    const bytes = info.isFile() ? readFileSync(path) : new Uint8Array();
    return { digest: `sha256:${createHash("sha256").update(bytes).digest("hex")}`, size: bytes.length };
  } catch {
    return { missing: true };
  }
}

function noteRead(given: unknown): void {
  if (typeof given === "number") return;
  const path = given instanceof URL ? fileURLToPath(given) : resolve(`${given}`);
  if (!files.has(path)) files.set(path, { path, ...unwatched(() => factsOf(path)) });
}

/** Has `hear` told of each call, or each `new`. */
function overhear(owner: object, name: string, hear: (...args: unknown[]) => unknown): void {
  const original = Object.getOwnPropertyDescriptor(owner, name)?.value;
  if (typeof original !== "function") return;
  const tell = (args: unknown[]) => isOurs || hear(...args);
  Reflect.set(
    owner,
    name,
    new Proxy(original, {
      apply: (target, self, args) => (tell(args), Reflect.apply(target, self, args)),
      construct: (target, args, made) => (tell(args), Reflect.construct(target, args, made)),
    }),
  );
}

function hearOfFiles(name: string): (...args: unknown[]) => unknown {
  const refuse = () => unrepeatable ??= `it calls fs.${name}`;
  if (READS.test(name)) return noteRead;
  if (!/^open(Sync)?$/.test(name)) return refuse;
  return (path, flags = "r") => flags === "r" || flags === 0 || typeof flags === "function" ? noteRead(path) : refuse();
}

export function watchCode(): void {
  for (const owner of [fs, fs.promises]) {
    for (const name of Object.keys(owner)) if (!HARMLESS.test(name)) overhear(owner, name, hearOfFiles(name));
  }
  const because = (reason: string) => () => unrepeatable ??= reason;
  for (const name of Object.keys(childProcess)) overhear(childProcess, name, because("it starts a process"));
  const opensSocket = because("it opens a socket of its own");
  overhear(net.Socket.prototype, "connect", opensSocket);
  overhear(net.Server.prototype, "listen", opensSocket);
  overhear(dgram, "createSocket", opensSocket);
  overhear(threads, "Worker", because("it starts a thread"));
  overhear(process, "dlopen", because("it loads a native add-on"));
  overhear(process, "loadEnvFile", (path = ".env") => noteRead(path));
  syncBuiltinESMExports();

  const note = (name: string | symbol) => isOurs || typeof name === "symbol" || variables.add(name);
  process.env = new Proxy(process.env, {
    get: (target, name) => (note(name), Reflect.get(target, name)),
    set: (target, name, value) => Reflect.set(target, name, value),
    has: (target, name) => (note(name), Reflect.has(target, name)),
    // So dotenv asks whether a variable is set already.
    getOwnPropertyDescriptor: (
      target,
      name,
    ) => (variables.has(ALL_VARIABLES) || note(name), Reflect.getOwnPropertyDescriptor(target, name)),
    ownKeys: (target) => (note(ALL_VARIABLES), Reflect.ownKeys(target)),
  });
}

/** All that this process has read, since any of it may be in a variable still. @param modules Those that it has loaded. */
export function evidenceSoFar(modules: string[]): CodeEvidence {
  modules.forEach(noteRead);
  const index = [...variables].find((name) => /^TEST_(WORKER|PARALLEL)_INDEX$/.test(name));
  return {
    files: [...files.values()],
    variables: [...variables].sort(),
    unrepeatable: unrepeatable ?? (index && `it reads ${index}, which depends on the other tests of a run`),
  };
}
