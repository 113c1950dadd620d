import type { Decision } from "../../../browser/routes.ts";
import type { Exchange } from "../../../tab/driver.ts";
import type { HeldRequest } from "../../../tab/interception.ts";

export async function exchangeOf({ source }: HeldRequest): Promise<Exchange | undefined> {
  return await source?.exchange() as Exchange | undefined;
}

/** For a route that is not asked about redirects: what it has done to a request's headers goes along to each hop. */
export class CarriedHeaders {
  /** Undefined stands for a header that was removed. */
  readonly #changes = new WeakMap<Exchange, [name: string, value: string | undefined][]>();

  /** @param onChange Hears of each request that goes on changed, as it is then. */
  constructor(readonly onChange: (exchange: Exchange, request: HeldRequest) => void) {}

  async follows(hop: HeldRequest): Promise<boolean> {
    const earlier = (await exchangeOf(hop))?.redirectedFrom;
    return !!earlier && this.#changes.has(earlier);
  }

  async decide(request: HeldRequest, ask: (request: HeldRequest) => Promise<Decision>): Promise<Decision> {
    const exchange = await exchangeOf(request);
    const decision = request.source?.isRedirect ? this.#carry(request, exchange) : await ask(request);
    const changes = "changes" in decision && decision.changes;
    if (!changes || !exchange) return decision;
    this.onChange(exchange, { ...request, ...changes });
    const { headers } = changes;
    if (headers && !this.#changes.has(exchange)) {
      const names = Object.keys({ ...request.headers, ...headers }).filter((name) =>
        headers[name] !== request.headers[name]
      );
      this.#changes.set(exchange, names.map((name) => [name, headers[name]]));
    }
    return decision;
  }

  #carry(hop: HeldRequest, exchange: Exchange | undefined): Decision {
    const carried = exchange?.redirectedFrom && this.#changes.get(exchange.redirectedFrom);
    if (!carried) return { kind: "fallback" };
    this.#changes.set(exchange, carried);
    const all = Object.entries({ ...hop.headers, ...Object.fromEntries(carried) });
    const headers = Object.fromEntries(all.flatMap(([name, value]) => value === undefined ? [] : [[name, value]]));
    return { kind: "fallback", changes: { headers } };
  }
}
