import { join } from "node:path";
import { EnvironmentError } from "../../../base/errors.ts";
import type { Progress } from "../../../base/progress.ts";
import { quote } from "../../../base/text.ts";
import { type Connection, relayPort } from "./connection.ts";
import type { Env } from "./discovery.ts";
import { ADVICE, CmuxError, LostReplyError } from "./errors.ts";
import { findRelayCredentials, type RelayCredentials, shakeHands } from "./relay.ts";
import { decodeReply, encodeRequest, type Request } from "./wire.ts";

const LOGIN = "auth.login";
/** cmux gives an outsider 2 s and 4 MiB for its first line, so a request over this size never goes first. */
const MAX_FIRST_LINE_BYTES = 1024 * 1024;

interface Secrets {
  capability?: string;
  password?: { text: string; source: string };
  relay?: RelayCredentials;
}

async function findPassword(env: Env): Promise<Secrets["password"]> {
  if (env.CMUX_SOCKET_PASSWORD) return { text: env.CMUX_SOCKET_PASSWORD, source: "CMUX_SOCKET_PASSWORD" };
  if (!env.HOME) return undefined;
  const source = join(env.HOME, ".local/state/cmux/socket-control-password");
  const text = (await Deno.readTextFile(source).catch(() => "")).replace(/[\r\n]+$/, "");
  return text ? { text, source } : undefined;
}

export async function findAccess(address: string, env: Env): Promise<Access> {
  const port = relayPort(address);
  if (port !== undefined) return new Access(address, { relay: await findRelayCredentials(port, env) });
  // Anything but one ASCII word would break the line that it prefixes.
  const capability = /^\s*([!-~]+)\s*$/.exec(env.CMUX_SOCKET_CAPABILITY ?? "")?.[1];
  return new Access(address, { capability, password: await findPassword(env) });
}

/** Gets requests past cmux's door, and keeps the secrets that it takes out of every message. */
export class Access {
  readonly isRelay: boolean;
  readonly #secrets: Secrets;

  constructor(readonly address: string, secrets: Secrets) {
    this.isRelay = relayPort(address) !== undefined;
    this.#secrets = secrets;
  }

  /** Readies a new connection for `request`. */
  async enter(progress: Progress, connection: Connection, request: Request): Promise<void> {
    const { password, relay } = this.#secrets;
    if (this.isRelay) return await shakeHands(progress, connection, { address: this.address, credentials: relay });
    if (password) return await this.#logIn(progress, connection, password);
    if (request.line.length > MAX_FIRST_LINE_BYTES) {
      await this.call(progress, connection, encodeRequest("system.ping", {}));
    }
  }

  /** One request and its result. */
  async call(progress: Progress, connection: Connection, request: Request): Promise<unknown> {
    const { capability } = this.#secrets;
    const prefix = capability ? `_cmux_capability_v1 ${capability} ` : "";
    const line = await connection.exchange(progress, request.method, prefix + request.line);
    const reply = decodeReply(line, request);
    const lost = `Cannot read cmux's reply to ${request.method}`;
    switch (reply.kind) {
      case "result":
        return reply.result;
      case "failure":
        throw reply.error;
      case "denial":
        throw new EnvironmentError(`Cannot use cmux at ${this.address}: access denied${this.#cite(line, request)}`, {
          next: /authentication|password/i.test(line) ? ADVICE.password : ADVICE.allow,
        });
      case "dropped":
        throw new LostReplyError(`${lost}: the relay gave up on it, as it does after 15 s without an answer`);
      case "garbage":
        throw new LostReplyError(`${lost}: got a line that does not answer it${this.#cite(line, request)}`);
    }
  }

  async #logIn(progress: Progress, connection: Connection, password: NonNullable<Secrets["password"]>): Promise<void> {
    try {
      await this.call(progress, connection, encodeRequest(LOGIN, { password: password.text }));
    } catch (error) {
      if (!(error instanceof CmuxError)) throw error;
      // A cmux that knows no login needs none.
      if (error.code === "method_not_found") return;
      if (error.code === "auth_unconfigured") {
        throw new EnvironmentError("Cannot log in to cmux: it asks for a password but has none set", {
          next: ADVICE.choosePassword,
        });
      }
      if (error.code !== "auth_failed" && error.code !== "invalid_params") throw error;
      throw new EnvironmentError(`Cannot log in to cmux: it refused the password from ${password.source}`, {
        next: ADVICE.password,
      });
    }
  }

  /** A confused peer may echo what it was sent, in any spelling, so an answer to a login is never shown. */
  #cite(line: string, request: Request): string {
    if (request.method === LOGIN) return "";
    const { capability } = this.#secrets;
    return ` (${quote(capability ? line.replaceAll(capability, "***") : line)})`;
  }
}
