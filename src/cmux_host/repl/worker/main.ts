/** A session's worker. Cells run in a context of their own, which has the language's globals and those given here. */
import { Buffer } from "node:buffer";
import { homedir } from "node:os";
import { posix } from "node:path";
import { inspect, types } from "node:util";
import { createContext, runInContext } from "node:vm";
import { LineSplitter } from "../../../base/lines.ts";
import type { Bridge, FromWorker, Setup, ToApi, ToWorker } from "../wire.ts";
import { toScript } from "./cell.ts";
import { confinedFs } from "./files.ts";
import { Output } from "./output.ts";

const LEVELS = ["log", "info", "warn", "error", "debug"];

interface Cell {
  output: Output;
  undos: (() => void)[];
  isCancelled: boolean;
}

function post(message: FromWorker): void {
  let rest = new TextEncoder().encode(`${JSON.stringify(message)}\n`);
  while (rest.length) rest = rest.subarray(Deno.stdout.writeSync(rest));
}

const format = (value: unknown) => typeof value === "string" ? value : inspect(value, { depth: 3 });
const describe = (thrown: unknown) =>
  types.isNativeError(thrown) ? `${thrown.name}: ${thrown.message}` : format(thrown);

function start({ cwd, folder, isStrict, api }: Setup): (message: ToWorker) => void {
  let running: Cell | undefined;

  /** What is printed between cells is lost, and so is what a cell prints after it has timed out. */
  const consoleOf = (cell?: Cell) =>
    Object.fromEntries(LEVELS.map((level) => [level, (...values: unknown[]) => {
      if (!cell?.isCancelled) running?.output.print(level, values.map(format).join(" "));
    }]));
  const ifTimedOut = (undo: () => void) => isStrict && running?.undos.push(undo);
  const timer =
    (set: (action: () => void, ms?: number) => unknown) =>
    (action: (...args: unknown[]) => void, ms?: number, ...args: unknown[]) => {
      const id = Number(set(() => action(...args), ms));
      ifTimedOut(() => clearTimeout(id));
      return id;
    };

  const context = createContext({
    Buffer,
    URL,
    URLSearchParams,
    console: consoleOf(),
    setTimeout: timer(setTimeout),
    setInterval: timer(setInterval),
    clearTimeout: (id?: number) => clearTimeout(id),
    clearInterval: (id?: number) => clearInterval(id),
    queueMicrotask: (action: () => void) => queueMicrotask(action),
    fs: confinedFs(cwd, folder),
    path: { ...posix, resolve: (...parts: string[]) => posix.resolve(cwd, ...parts) },
    os: { tmpdir: () => folder, homedir, platform: () => "darwin", EOL: "\n" },
  });
  const installApi: (bridge: Bridge) => (message: ToApi) => void = runInContext(api, context);
  const tellApi = installApi({ send: post, ifTimedOut });

  function finish(cell: Cell, error?: string): void {
    if (running !== cell) return;
    cell.output.finish();
    running = undefined;
    post({ type: "done", error });
  }

  async function run(code: string, maxOutput: number): Promise<void> {
    const output = new Output({
      folder,
      maxOutput,
      escapes: isStrict,
      onLine: (line) => post({ type: "print", line }),
    });
    const cell = running = { output, undos: [], isCancelled: false };
    try {
      const console = consoleOf(cell);
      const value: unknown = await runInContext(toScript(code), context)(console);
      if (value !== undefined) console.log!(value);
      finish(cell);
    } catch (thrown) {
      finish(cell, describe(thrown));
    }
  }

  for (const type of ["error", "unhandledrejection"]) {
    addEventListener(type, (event) => {
      event.preventDefault();
      running?.output.print("error", describe("reason" in event ? event.reason : (event as ErrorEvent).error));
    });
  }

  return (message) => {
    if (message.type === "cell") run(message.code, message.maxOutput);
    else if (message.type !== "cancel" && message.type !== "setup") tellApi(message);
    else if (running) {
      running.isCancelled = true;
      running.undos.forEach((undo) => undo());
      finish(running);
    }
  };
}

const splitter = new LineSplitter(Infinity);
let receive: ((message: ToWorker) => void) | undefined;
for await (const chunk of Deno.stdin.readable) {
  for (const line of splitter.push(chunk)) {
    const message: ToWorker = JSON.parse(line);
    if (message.type === "setup") receive = start(message.setup);
    else receive?.(message);
  }
}
Deno.exit();
