/** Playwright's requests and responses. Each is one object, however often the host tells of it. */
import type { Receiver, RequestFacts } from "../../../protocol/objects.ts";
import type { Members, Method, RemoteOf, ScriptObjects } from "../objects.ts";
import { postDataOf, requestMembers, responseMembers } from "../traffic.ts";
import { closedObject } from "../unknown_member.ts";
import { dialect } from "./emitters.ts";
import { INSTEAD } from "./instead.ts";

type Headers = Record<string, string>;
type Pair = { name: string; value: string };

interface Details {
  requestHeaders: Headers;
  responseHeaders: Headers;
  protocol?: string;
  serverAddr?: object;
  securityDetails?: object;
  timing?: Record<string, number>;
  headerBytes?: number;
  allBytes?: number;
}

interface Known {
  facts: RequestFacts;
  object: Members;
  response?: Members;
  redirectedTo?: Members;
}

const TIMES =
  "domainLookupStart domainLookupEnd connectStart secureConnectionStart connectEnd requestStart responseStart responseEnd";

function pairsOf(headers: Headers): Pair[] {
  return Object.entries(headers).flatMap(([name, all]) => all.split("\n").map((value) => ({ name, value })));
}

function joined(pairs: Pair[]): Headers {
  const all: Headers = {};
  for (const { name: given, value } of pairs) {
    const name = given.toLowerCase();
    all[name] = Object.hasOwn(all, name) ? all[name] + (name === "set-cookie" ? "\n" : ", ") + value : value;
  }
  return all;
}

/** @param final Gives them as they travelled. */
function headerReaders(provisional: () => Pair[], final: () => Promise<Pair[]>): Members {
  return {
    headers: () => joined(provisional()),
    allHeaders: async () => joined(await final()),
    headerValue: async (name: string) => joined(await final())[name.toLowerCase()] ?? null,
    // A list at once, as for an API's response, and the final one when it is awaited.
    headersArray: () =>
      Object.defineProperty(provisional(), "then", {
        value: (onValue: Method, onError: Method) => final().then(onValue, onError),
      }),
  };
}

function timingOf({ timing }: RequestFacts): Record<string, number> {
  return { startTime: 0, ...Object.fromEntries(TIMES.split(" ").map((name) => [name, -1])), ...timing };
}

/** The browser's own word for a failure, without the cause that the record has beside it. */
function errorTextOf(failure: string): string {
  return failure.replace(/^\((.*)\)$|^(net::\w+) \(.*\)$/, "$1$2");
}

function receiverOf({ id }: RequestFacts): Receiver {
  if (id !== undefined) return { kind: "response", id, dialect };
  throw new Error("Cannot follow this request, since the driver does not tell of it\nNext: Use route.fetch()");
}

function detailsOf(objects: ScriptObjects, facts: RequestFacts, isWhole = false): Promise<Details> {
  return objects.call(receiverOf(facts), "internal.details", [isWhole]) as Promise<Details>;
}

function frameOf(objects: ScriptObjects, { tab, frameId, url }: RequestFacts): Members {
  if (tab !== undefined && frameId) return objects.frame({ kind: "frame", tab, frameId, dialect });
  throw new Error(`Cannot tell the frame of ${url}: no frame that tabspec can see has asked for it`);
}

function headerBytes(firstLine: string, headers: Headers): number {
  return pairsOf(headers).reduce((sum, { name, value }) => sum + name.length + value.length + 4, firstLine.length + 2);
}

function makeRequest(objects: ScriptObjects, known: Omit<Known, "object">): Members {
  const { facts } = known;
  const from = facts.redirectedFrom && requestOf(objects, facts.redirectedFrom);
  // Inside a route, nothing has been sent yet.
  const final = async () =>
    pairsOf(facts.isHeld && !known.response ? facts.headers : (await detailsOf(objects, facts)).requestHeaders);
  const request = closedObject("request", {
    ...requestMembers(facts),
    ...headerReaders(() => pairsOf(facts.headers), final),
    postData: () => postDataOf(facts) ?? null,
    failure: () => facts.failure === undefined ? null : { errorText: errorTextOf(facts.failure) },
    response: async () => known.response ?? await objects.call(receiverOf(facts), "internal.answer", []),
    existingResponse: () => known.response ?? null,
    frame: () => frameOf(objects, facts),
    serviceWorker: () => null,
    redirectedFrom: () => from?.object ?? null,
    redirectedTo: () => known.redirectedTo ?? null,
    timing: () => timingOf(facts),
    async sizes() {
      const { requestHeaders, responseHeaders, headerBytes: received = 0, allBytes = received } = await detailsOf(
        objects,
        facts,
        true,
      );
      if (!responseHeaders) throw new Error(`Cannot tell the sizes of ${facts.url}: the request failed`);
      return {
        requestBodySize: facts.body?.length ?? 0,
        requestHeadersSize: headerBytes(`${facts.method} ${new URL(facts.url).pathname} HTTP/1.1`, requestHeaders),
        responseBodySize: allBytes - received,
        responseHeadersSize: received,
      };
    },
  }, INSTEAD);
  if (from) from.redirectedTo = request;
  return request;
}

export function requestOf(objects: ScriptObjects, told: RequestFacts): Known {
  const make = () => {
    const known = { facts: told };
    return Object.assign(known, { object: makeRequest(objects, known) });
  };
  const known: Known = told.id === undefined ? make() : objects.once(`request ${told.id}`, make);
  const { facts } = known;
  // What a route has changed stays.
  const { failure = facts.failure, timing = facts.timing, body = facts.body } = told;
  Object.assign(
    facts,
    told.isHeld ? told : { failure, timing, body: facts.body ?? body, isHeld: facts.isHeld && !failure || undefined },
  );
  return known;
}

export function responseOf(objects: ScriptObjects, { id, facts }: RemoteOf<"response">): Members {
  const request = requestOf(objects, facts.request);
  const details = () => detailsOf(objects, facts.request);
  const common = responseMembers(facts);
  const raw = () => facts.rawHeaders?.map(([name, value]) => ({ name, value }));
  const provisional = () => ((common.headers as Method)(), raw() ?? pairsOf(facts.headers));
  const final = async () => (provisional(), raw() ?? pairsOf((await details()).responseHeaders));
  const receiver: Receiver = { kind: "response", id, dialect };
  return request.response ??= objects.make(receiver, {
    ...common,
    ...headerReaders(provisional, final),
    headerValues: async (wanted: string) =>
      (await final()).filter(({ name }) => name.toLowerCase() === wanted.toLowerCase()).map(({ value }) => value),
    request: () => request.object,
    frame: () => frameOf(objects, request.facts),
    httpVersion: async () => ((await details()).protocol ?? "http/1.1").replace("h2", "http/2.0").toUpperCase(),
    serverAddr: async () => (await details()).serverAddr ?? null,
    securityDetails: async () => (await details()).securityDetails ?? null,
    timing: () => timingOf(request.facts),
    [Symbol.asyncDispose]: () => objects.call(receiver, "dispose", []),
  });
}
