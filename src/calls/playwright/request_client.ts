/** The host's side of one `APIRequestContext`. */
import { TabspecError } from "../../base/errors.ts";
import type { Context } from "../../browser/context.ts";
import type { Exchange } from "../../tab/driver.ts";
import type { OnContext } from "../core/scope.ts";
import { discardBody } from "../core/shared/bodies.ts";
import { RequestJar } from "./request_jar.ts";

const clientsOf = new WeakMap<Context, Map<number | undefined, RequestClient>>();

export class RequestClient {
  readonly #ending = new AbortController();
  readonly #answered: Exchange[] = [];

  /** @param jar Undefined for `page.request`, which has its context's cookies and options. */
  constructor(readonly jar?: RequestJar) {}

  get ended(): AbortSignal {
    return this.#ending.signal;
  }

  /** Has the response's body go when this does. */
  own(exchange: Exchange): void {
    this.#answered.push(exchange);
  }

  /** Ends the requests under way, and refuses later ones. */
  end(why: string): void {
    this.#ending.abort(why);
    this.#answered.splice(0).forEach(discardBody);
  }
}

function newClient({ context, network, ignoresCertificates }: OnContext, hasJar: boolean): RequestClient {
  if (hasJar) {
    const manner = { ignoreHTTPSErrors: ignoresCertificates, httpCredentials: undefined, proxy: undefined };
    return new RequestClient(Object.assign(new RequestJar(), { baseUrl: network.baseUrl, manner }));
  }
  const client = new RequestClient();
  const end = () => client.end("the context was closed");
  if (context.isClosed) end();
  else context.events.on("closed", end);
  return client;
}

export function clientOf(scope: OnContext): RequestClient {
  const { receiver, context } = scope;
  const key = receiver.kind === "request" ? receiver.jar : undefined;
  const clients = clientsOf.get(context) ?? new Map<number | undefined, RequestClient>();
  clientsOf.set(context, clients);
  if (!clients.has(key)) clients.set(key, newClient(scope, key !== undefined));
  return clients.get(key)!;
}

/** @throws {TabspecError} If it has ended. */
export function openClientOf(scope: OnContext): RequestClient {
  const client = clientOf(scope);
  if (client.ended.aborted) throw new TabspecError(client.ended.reason);
  return client;
}
