import * as z from "zod";
import { EnvironmentError, messageOf } from "../../../base/errors.ts";
import { Progress } from "../../../base/progress.ts";
import { findAccess } from "./access.ts";
import { type CmuxClient, PooledClient } from "./client.ts";
import { defaultAddresses, type Env, givenAddress } from "./discovery.ts";
import { ADVICE, NoCmuxError } from "./errors.ts";
import type { Meter } from "./meter.ts";
import { LIMITS, type Limits, silence } from "./pool.ts";

export interface ConnectOptions {
  /** A path, or a relay's host:port. */
  socket?: string;
  meter?: Meter;
  /** Replaces the process's environment, `HOME` included. */
  env?: Env;
  /** For tests: stands for `/tmp`. */
  tmp?: string;
  /** For tests: who must own a socket that is found by searching. */
  uid?: number;
  /** For tests. */
  limits?: Partial<Limits>;
}

const PONG = z.object({ pong: z.literal(true) });

/**
 * Finds the socket as cmux's own CLI does, connects, logs in and pings.
 *
 * @throws {EnvironmentError} With the cmux setting to change. It is a {@link NoCmuxError} if nothing listens.
 */
export async function connectCmux(options: ConnectOptions = {}): Promise<CmuxClient> {
  const env = options.env ?? Deno.env.toObject();
  const limits = { ...LIMITS, ...options.limits };
  const given = givenAddress(options.socket, env);
  if (given !== undefined) return await connectTo(given, env, limits, options.meter);

  const places = { home: env.HOME, tmp: options.tmp ?? "/tmp", uid: options.uid ?? Deno.uid() };
  const log: string[] = [];
  for await (const address of defaultAddresses(places, (line) => log.push(line))) {
    try {
      return await connectTo(address, env, limits, options.meter);
    } catch (error) {
      if (!(error instanceof NoCmuxError)) throw error;
      log.push(`${address}: nothing listens`);
    }
  }
  throw new NoCmuxError("Cannot find cmux: nothing listens at any of its usual sockets", { log, next: ADVICE.start });
}

async function connectTo(address: string, env: Env, limits: Limits, meter?: Meter): Promise<CmuxClient> {
  const client = new PooledClient(await findAccess(address, env), limits, meter);
  using progress = new Progress(undefined, limits.connectMs);
  try {
    await client.request(progress, "system.ping", {}, PONG, { repeatable: true });
    return client;
  } catch (cause) {
    await client[Symbol.asyncDispose]();
    if (cause instanceof EnvironmentError) throw cause;
    if (progress.signal.aborted) throw silence(address, limits.connectMs, progress.lines);
    throw new EnvironmentError(`Cannot connect to cmux at ${address}: it does not answer a ping as cmux does`, {
      log: [messageOf(cause)],
      next: ADVICE.restart,
      cause,
    });
  }
}
