import { messageOf } from "../base/errors.ts";
import { Params } from "./params.ts";
import { AppCrash, missing, RpcError } from "./rpc_error.ts";

export type Dispatch = (method: string, params: Params) => unknown;

const CAPABILITY_PREFIX = /^_cmux_capability_v1 \S+ /;
/** cmux sends these without an `id`. */
const ANONYMOUS_CODES = ["parse_error", "encode_error"];

export function failure({ code, message, data }: RpcError, id: unknown = null): string {
  return JSON.stringify({ ...!ANONYMOUS_CODES.includes(code) && { id }, ok: false, error: { code, message, data } });
}

/** One connection's login state, and the reply to each of its lines. */
export class Conversation {
  #isAdmitted: boolean;

  constructor(readonly dispatch: Dispatch, readonly password?: string) {
    this.#isAdmitted = password === undefined;
  }

  /**
   * @returns Undefined for a blank line.
   * @throws {AppCrash}
   */
  async answer(input: string): Promise<string | undefined> {
    const line = input.trim().replace(CAPABILITY_PREFIX, "").trim();
    if (!line) return undefined;
    if (!line.startsWith("{")) return this.#answerText(line);
    let id: unknown = null;
    try {
      const request = parseRequest(line);
      id = request.fields.id ?? null;
      return JSON.stringify({ id, ok: true, result: await this.#perform(request) });
    } catch (thrown) {
      if (thrown instanceof AppCrash) throw thrown;
      return failure(thrown instanceof RpcError ? thrown : new RpcError("internal_error", messageOf(thrown)), id);
    }
  }

  #perform(request: Params): unknown {
    const method = request.string("method");
    const params = new Params(request.fields.params);
    if (method === "auth.login") return this.#logIn(params);
    if (!this.#isAdmitted) throw new RpcError("auth_required", "Authentication required. Send auth <password> first.");
    if (!method) throw new RpcError("invalid_request", "Missing method");
    return this.dispatch(method, params);
  }

  #logIn(params: Params): unknown {
    if (this.password === undefined) return { authenticated: true, required: false };
    const given = params.rawString("password") ?? missing("password");
    if (given !== this.password) throw new RpcError("auth_failed", "Invalid password");
    this.#isAdmitted = true;
    return { authenticated: true };
  }

  #answerText(line: string): string {
    const command = line.split(/\s/, 1)[0]!.toLowerCase();
    if (command === "auth" && this.password !== undefined) {
      const given = line.slice("auth ".length);
      if (!given) return "ERROR: Missing password. Usage: auth <password>";
      if (given !== this.password) return "ERROR: Invalid password";
      this.#isAdmitted = true;
      return "OK: Authenticated";
    }
    if (!this.#isAdmitted) return "ERROR: Authentication required - send auth <password> first";
    return command === "ping" ? "PONG" : `ERROR: Unknown command '${command}'. Use 'help' for available commands.`;
  }
}

function parseRequest(line: string): Params {
  try {
    return new Params(JSON.parse(line));
  } catch {
    throw new RpcError("parse_error", "Invalid JSON");
  }
}
