import assert from "node:assert/strict";
import { startCli } from "../support/cli.ts";
import { eventually } from "../support/expect.ts";

export const TOKEN = "token-of-the-harness-4d1f9c";

async function* piecesOf(response, separator) {
  let rest = "";
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const pieces = (rest + text).split(separator);
    rest = pieces.pop();
    yield* pieces;
  }
}

/** The server-sent events of `response`, as `{ event, data }`. */
async function* eventsOf(response) {
  for await (const block of piecesOf(response, "\n\n")) {
    const [, event, data] = /^event: (.*)\ndata: (.*)$/s.exec(block) ?? [];
    if (event) yield { event, data: JSON.parse(data) };
  }
}

/** Starts `tabspec serve` in `project`, and waits until it listens. With `token: null`, it makes its own. */
export async function startService(project, args = [], { token = TOKEN, env = {} } = {}) {
  const live = startCli(project, ["serve", ...args], { env: { ...token && { TABSPEC_TOKEN: token }, ...env } });
  const listening = () => /^listening on (\S+)\n(?:token (\S+)\n)?/.exec(live.seen.stdout) ?? assert.fail("Not yet");
  const [, origin, printed] = await live.reach(eventually(listening, 120_000));
  token ??= printed;

  /** An object as `body` is sent as JSON. `token: null` sends none. */
  const send = (method, path, body, { token: bearer = token, headers, signal } = {}) =>
    fetch(origin + path, {
      method,
      signal,
      body: body?.constructor === Object ? JSON.stringify(body) : body,
      headers: { ...bearer && { authorization: `Bearer ${bearer}` }, ...headers },
    });
  /** Gives `{ status, headers, body }`, with the body parsed if it is JSON. */
  const call = async (...request) => {
    const response = await send(...request);
    const isJson = response.headers.get("content-type")?.startsWith("application/json");
    return { status: response.status, headers: response.headers, body: await response[isJson ? "json" : "text"]() };
  };
  const expecting = async (status, ...request) => {
    const answer = await call(...request);
    assert.equal(answer.status, status, JSON.stringify(answer.body));
    return answer.body;
  };
  const get = (path) => expecting(200, "GET", path);
  const events = async (path) => eventsOf(await send("GET", path));
  const start = async (body, options) => (await expecting(202, "POST", "/api/runs", body, options)).id;
  const ended = async (id) => {
    await Array.fromAsync(await events(`/api/runs/${id}/events`));
    return await get(`/api/runs/${id}`);
  };

  /** Begins a turn. `write` takes events, text or bytes; `end` gives the answer's last line. */
  const turn = async (thread) => {
    let controller;
    const cutting = new AbortController();
    const body = new ReadableStream({ start: (given) => controller = given });
    const write = (...pieces) =>
      pieces.forEach((piece) => {
        const text = piece.constructor === Object ? `${JSON.stringify(piece)}\n` : piece;
        controller.enqueue(typeof text === "string" ? new TextEncoder().encode(text) : text);
      });
    write("\n");
    const response = await send("POST", `/api/threads/${thread}/turn`, body, { signal: cutting.signal });
    assert.equal(response.status, 200);
    const lines = piecesOf(response, "\n");
    const first = JSON.parse((await lines.next()).value);
    const last = Array.fromAsync(lines).then((rest) => JSON.parse(rest.at(-1))).catch(() => undefined);
    const end = () => (controller.close(), last);
    const cut = () => (controller.error(new Error("cut")), cutting.abort(), last);
    return { ...first, write, last, end, cut };
  };

  /** Starts a run, and gives it as it ended. */
  const run = async (body, options) => ended(await start(body, options));
  return { ...live, origin, token, send, call, get, events, start, ended, run, turn };
}
