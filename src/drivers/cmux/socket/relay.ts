import { createHmac } from "node:crypto";
import { join } from "node:path";
import * as z from "zod";
import { EnvironmentError } from "../../../base/errors.ts";
import type { Progress } from "../../../base/progress.ts";
import type { Connection } from "./connection.ts";
import type { Env } from "./discovery.ts";
import { ADVICE, NotSentError } from "./errors.ts";
import { parseJson } from "./wire.ts";

const CREDENTIALS = z.object({ relay_id: z.string().min(1), relay_token: z.string().regex(/^([0-9a-f]{2})+$/i) });
const CHALLENGE = z.object({
  protocol: z.literal("cmux-relay-auth"),
  version: z.literal(1),
  relay_id: z.string(),
  nonce: z.string().min(1),
});
const WELCOME = z.object({ ok: z.literal(true) });

export type RelayCredentials = z.infer<typeof CREDENTIALS>;

/** Gives undefined if there are none, or if the token is not hex. */
export async function findRelayCredentials(port: number, env: Env): Promise<RelayCredentials | undefined> {
  const [id, token] = [env.CMUX_RELAY_ID?.trim(), env.CMUX_RELAY_TOKEN?.trim()];
  if (id && token) return CREDENTIALS.safeParse({ relay_id: id, relay_token: token }).data;
  if (!env.HOME) return undefined;
  return parseJson(await Deno.readTextFile(join(env.HOME, `.cmux/relay/${port}.auth`)).catch(() => ""), CREDENTIALS);
}

/** Earns the right to send one request. */
export async function shakeHands(
  progress: Progress,
  connection: Connection,
  { address, credentials }: { address: string; credentials: RelayCredentials | undefined },
): Promise<void> {
  const failed = `Cannot log in to the cmux relay at ${address}`;
  const refusal = (state: string) => new EnvironmentError(`${failed}: ${state}`, { next: ADVICE.relayLogin });
  if (!credentials) throw refusal("found no relay id with a token in hex");

  const greeting = await connection.nextLine(progress);
  if (greeting === undefined) {
    throw new NotSentError(`${failed}: it closed the connection`, { next: ADVICE.relayLogin });
  }
  const challenge = parseJson(greeting, CHALLENGE);
  if (!challenge) throw refusal("its greeting is not that of cmux-relay-auth version 1");
  const { relay_id, nonce, version } = challenge;
  if (relay_id !== credentials.relay_id) throw refusal("our credentials are for another relay");

  const mac = createHmac("sha256", Uint8Array.fromHex(credentials.relay_token))
    .update(`relay_id=${relay_id}\nnonce=${nonce}\nversion=${version}`).digest("hex");
  const verdict = await connection.exchange(progress, "the relay login", JSON.stringify({ relay_id, mac }));
  if (!parseJson(verdict, WELCOME)) throw refusal("it refused the token");
}
