/** What a tab has asked for, and what came of it. */
import * as z from "zod";
import { TabspecError } from "../../../base/errors.ts";
import { attemptWithin } from "../../../base/progress.ts";
import { asText, clip } from "../../../base/text.ts";
import type { Body } from "../../../tab/driver.ts";
import type { LoggedRequest } from "../../../tab/request_log.ts";
import type { Tab } from "../../../tab/tab.ts";
import { matchesUrl } from "../../../tab/url_match.ts";
import { type Calls, onTab } from "../../core/call.ts";
import { flag, onlyTime, options, pattern } from "../../core/parameters.ts";
import type { OnTab } from "../../core/scope.ts";
import { anyOf, clear, clearedAt, clearing, limit, newest, READING, since } from "./query.ts";

const BODY_CHARS = 1024 * 1024;
const BODY_PATIENCE_MS = 1000;
const STATUS_FORMS = 'expected a status such as 404, "4xx" or "400-499"';

/** As the lowest and the highest that match. */
const status = z.union([z.number(), z.string()], STATUS_FORMS).transform((given) => `${given}`.toLowerCase())
  .pipe(z.string().regex(/^[1-5](xx|\d\d(-[1-5]\d\d)?)$/, STATUS_FORMS))
  .transform((text) => [Number(text.slice(0, 3).replace("xx", "00")), Number(text.slice(-3).replace("xx", "99"))]);

const query = options({
  url: pattern.optional(),
  filter: pattern.optional(),
  method: anyOf(z.string().toUpperCase()),
  type: anyOf(z.string().toLowerCase()),
  status: anyOf(status),
  failed: flag,
  since,
  limit,
  clear: flag,
});

function matches({ exchange, failedSeq, at }: LoggedRequest, wanted: z.output<typeof query>): boolean {
  const got = exchange.response?.status ?? 0;
  return [wanted.url, wanted.filter].every((url) => url === undefined || matchesUrl(url, exchange.url)) &&
    (wanted.method?.includes(exchange.method) ?? true) && (wanted.type?.includes(exchange.type) ?? true) &&
    (wanted.status?.some(([lowest, highest]) => got >= lowest! && got <= highest!) ?? true) &&
    (wanted.failed === undefined || wanted.failed === !!failedSeq) && at >= (wanted.since ?? 0);
}

function loggedIn(tab: Tab): LoggedRequest[] {
  return tab.requests.all.filter(({ seq }) => seq > clearedAt(tab, "requests"));
}

function describe({ seq, exchange: { method, url, type, response }, breakdown }: LoggedRequest) {
  const status = response?.status || undefined;
  return {
    ...{ id: seq, method, url, resourceType: type },
    ...status && { status, ok: status >= 200 && status < 300 },
    ...breakdown && { failureText: breakdown.reason },
  };
}

function describeBody(body: Body | undefined) {
  if (!body || "missing" in body) return { bodyMissing: body?.reason ?? "it has not finished arriving" };
  const text = asText(body.bytes);
  if (text === undefined) return { bodyMissing: `it is ${body.bytes.length} bytes that are not UTF-8 text` };
  return { body: clip(text, BODY_CHARS), ...text.length > BODY_CHARS && { bodyTruncated: true } };
}

export const REQUEST_HISTORY: Calls<OnTab> = {
  requests: onTab({
    ...READING,
    parameters: { options: query },
    rearrange: (
      [first, ...rest],
    ) => [typeof first === "string" || first instanceof RegExp ? { url: first } : first, ...rest],
    async run({ tab, progress, receiver, remotes }, { options }) {
      await tab.driver.refresh(progress);
      const found = newest(loggedIn(tab).filter((each) => matches(each, options)), options.limit);
      if (options.clear) clear(tab, "requests");
      if (receiver.kind === "tab") return found.map(describe);
      return await Promise.all(
        found.map(({ exchange, breakdown }) => remotes.handRequest(exchange, breakdown?.reason)),
      );
    },
  }),
  request: onTab({
    ...READING,
    verb: "read the request",
    parameters: {
      id: z.union([z.number(), z.string().regex(/^\d+$/).transform(Number)], "expected an id from tab.requests()"),
      options: onlyTime,
    },
    async run({ tab, progress, recorder: { redactor } }, { id }) {
      const logged = loggedIn(tab).find(({ seq }) => seq === id);
      if (!logged) {
        throw new TabspecError(`this tab has none with the id ${id}`, { next: "Take one from tab.requests()" });
      }
      const { exchange } = logged;
      const [sent, received] = await Promise.all(
        [exchange.requestBody, exchange.body].map((body) =>
          body && attemptWithin(BODY_PATIENCE_MS, () => body, progress.signal)
        ),
      );
      // These are where credentials travel, and the result goes into the record.
      const requestBody = sent && "bytes" in sent ? asText(redactor.requestBody(sent.bytes)) : undefined;
      const facts = { mayEchoPassword: redactor.hasPasswords };
      return {
        ...describe(logged),
        requestHeaders: redactor.requestHeaders(exchange.requestHeaders),
        ...requestBody !== undefined && { requestBody: clip(requestBody, BODY_CHARS) },
        ...exchange.response && { responseHeaders: redactor.responseHeaders(exchange.response.headers, facts) },
        ...describeBody(received && "bytes" in received ? { bytes: redactor.body(received.bytes, facts) } : received),
      };
    },
  }),
  clearRequests: clearing("requests"),
};
