/** Asks live servers without a browser: by GET and HEAD only, and each distinct request once. */
import pLimit from "p-limit";
import { identify } from "../../base/digest.ts";
import { messageOf } from "../../base/errors.ts";
import type { HeldRequest, Reply } from "../../tab/interception.ts";
import { fromBinary, toBinary, utf8 } from "../redaction/encodings.ts";
import { withCredentials } from "../redaction/headers.ts";
import type { Redactor } from "../redaction/redactor.ts";
import type { FreshReply } from "./compare.ts";
import { isSafe } from "./plan.ts";

/** A little more than a browser opens to one host. */
const IN_FLIGHT = 8;

export interface AskerOptions {
  /** Follows no redirect. It rejects for a host that is not allowed, and when the server takes too long. */
  send(request: HeldRequest): Promise<Reply>;
  /** Has the run's secrets. They are put back into requests, and taken out of answers. */
  redactor: Redactor;
  /** By default, any server may. */
  mayGetSecrets?(url: string): boolean;
}

/** A reply, or why there is none. */
export type Answer = FreshReply | string;

export class Asker {
  readonly #answers = new Map<string, Promise<Answer>>();
  readonly #inTurn = pLimit(IN_FLIGHT);

  constructor(readonly options: AskerOptions) {}

  /** @param regardless The headers in which two requests may differ, and still have one answer. */
  ask(request: HeldRequest, regardless: readonly string[] = []): Promise<Answer> {
    if (!isSafe(request)) throw new Error(`${request.method} must never be sent to check evidence`);
    const headers = Object.entries(request.headers).filter(([name]) => !regardless.includes(name)).sort();
    const key = JSON.stringify([request.method, request.url, headers, regardless]);
    const answer = this.#answers.get(key) ?? this.#inTurn(() => this.#send(request));
    this.#answers.set(key, answer);
    return answer;
  }

  /** For when a server's state may have changed. */
  forget(): void {
    this.#answers.clear();
  }

  async #send(request: HeldRequest): Promise<Answer> {
    const { send, redactor, mayGetSecrets = () => true } = this.options;
    const restore = (text: string) =>
      text.includes("__redacted") && mayGetSecrets(request.url)
        ? toBinary(redactor.restore(fromBinary(utf8(text))))
        : text;
    const headers = Object.fromEntries(Object.entries(request.headers).map(([name, value]) => [name, restore(value)]));
    try {
      const reply = await send({ ...request, url: restore(request.url), headers });
      const body = redactor.body(reply.body);
      return {
        ...reply,
        headers: withCredentials(redactor.responseHeaders(reply.headers)),
        body,
        content: identify(body),
      };
    } catch (error) {
      return redactor.prose(messageOf((error as Error).cause ?? error));
    }
  }
}
