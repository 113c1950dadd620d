import { EnvironmentError, messageOf } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { Places, ReadRate } from "./admission.ts";
import { Conversation, type Dispatch, failure } from "./conversation.ts";
import type { Dialect } from "./dialect.ts";
import { Framer } from "./framing.ts";
import type { RpcError } from "./rpc_error.ts";
import { LATE, type Timing, within } from "./timing.ts";

const READ_BYTES = 64 * 1024;

export interface ServerOptions {
  password?: string;
  dialect: Dialect;
  timing: Timing;
}

function cannotListen(path: string, reason: string): EnvironmentError {
  return new EnvironmentError(`Cannot listen on ${quote(path)}: ${reason}`, {
    next: "Pass --socket with a short, unused path in a folder that you can write to",
  });
}

/**
 * Frees `path` if it holds a socket that nothing listens on.
 *
 * @throws {EnvironmentError} If it holds anything else.
 */
export async function clearStaleSocket(path: string): Promise<void> {
  const found = await Deno.lstat(path).catch(() => undefined);
  if (!found) return;
  if (!found.isSocket) throw cannotListen(path, "it exists and is not a socket");
  try {
    (await Deno.connect({ transport: "unix", path })).close();
  } catch (error) {
    if (error instanceof Deno.errors.ConnectionRefused) return Deno.remove(path);
    throw cannotListen(path, messageOf(error));
  }
  throw cannotListen(path, "another program listens there");
}

function listenPrivately(path: string): Deno.UnixListener {
  // A chmod afterwards would leave a moment in which others could connect.
  const mask = Deno.umask(0o177);
  try {
    return Deno.listen({ transport: "unix", path });
  } catch (error) {
    throw cannotListen(path, messageOf(error));
  } finally {
    Deno.umask(mask);
  }
}

/** @returns False if the client has stopped reading. */
async function send(connection: Deno.Conn, line: string, { write }: Timing): Promise<boolean> {
  for (let rest = new TextEncoder().encode(`${line}\n`); rest.length;) {
    const written = await within(write, connection.write(rest));
    if (written === LATE) return false;
    rest = rest.subarray(written);
  }
  return true;
}

/** Serves one connection, strictly in order, until it ends, idles or stops reading. */
async function converse(connection: Deno.Conn, dispatch: Dispatch, options: ServerOptions): Promise<void> {
  const { dialect, timing } = options;
  const rate = new ReadRate();
  const conversation = new Conversation((method, params) => {
    if (dialect.limitsReadRate) rate.charge(method);
    return dispatch(method, params);
  }, options.password);
  const framer = new Framer(dialect.decodesLines);
  const buffer = new Uint8Array(READ_BYTES);
  while (true) {
    const count = await within(timing.idle, connection.read(buffer));
    if (count === null || count === LATE) return;
    for (const line of framer.push(buffer.subarray(0, count))) {
      const reply = await conversation.answer(line);
      if (reply !== undefined && !await send(connection, reply, timing)) return;
    }
  }
}

/** Listens on a socket of mode 0600. Disposal ends every connection and removes it. */
export function serve(path: string, dispatch: Dispatch, options: ServerOptions): AsyncDisposable {
  const listener = listenPrivately(path);
  const connections = new Set<Deno.Conn>();
  const end = (connection: Deno.Conn) => connections.delete(connection) && connection.close();
  const { dialect, timing } = options;
  const places = dialect.capsConnections ? new Places(timing.queue) : undefined;
  const admit = async (connection: Deno.Conn) => {
    using _place = await places?.take().catch(async (refusal: RpcError) => {
      if (dialect.reportsOverload) await send(connection, failure(refusal), timing);
      throw refusal;
    });
    await converse(connection, dispatch, options);
  };
  const accepting = (async () => {
    for await (const connection of listener) {
      connections.add(connection);
      // A client that breaks off costs only its own connection.
      admit(connection).catch(() => {}).finally(() => end(connection));
    }
  })();
  return {
    async [Symbol.asyncDispose]() {
      // Deno removes the file as it closes the listener.
      listener.close();
      await accepting;
      connections.forEach(end);
    },
  };
}
