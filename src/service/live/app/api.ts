/** The service, as the holder of the token sees it. */
import { LineSplitter } from "../../../base/lines.ts";
import type { Change } from "../../http/service.ts";
import { pause, Refusal, send } from "./answers.ts";

const RETRY_MS = { first: 250, most: 3000 };
const MAX_EVENT_BYTES = 64 * 1024;

export interface Listener {
  /** Anything may have changed while there was no connection. */
  connected(): void;
  changed(change: Change): void;
  lost(): void;
  refused(): void;
}

export class Api {
  constructor(readonly token: string) {}

  #send(path: string, init: RequestInit = {}): Promise<Response> {
    return send(`/api/${path}`, { ...init, cache: "no-store", headers: { authorization: `Bearer ${this.token}` } });
  }

  fetch(...path: string[]): Promise<Response> {
    return this.#send(path.map(encodeURIComponent).join("/"));
  }

  async get<Answer>(...path: string[]): Promise<Answer> {
    return await (await this.fetch(...path)).json();
  }

  async delete(kind: "runs" | "tools", id: string): Promise<void> {
    await (await this.#send(`${kind}/${encodeURIComponent(id)}`, { method: "DELETE" })).body?.cancel();
  }

  /** Connects again and again, until the token is refused or `signal` aborts. `EventSource` cannot send a token. */
  async listen(listener: Listener, signal: AbortSignal): Promise<void> {
    for (let waitMs = RETRY_MS.first; !signal.aborted; waitMs = Math.min(waitMs * 2, RETRY_MS.most)) {
      try {
        const { body } = await this.#send("events", { signal });
        waitMs = RETRY_MS.first;
        await readChanges(body!, listener);
      } catch (error) {
        if (!signal.aborted && error instanceof Refusal && error.status === 401) return listener.refused();
      }
      if (!signal.aborted) listener.lost();
      await pause(waitMs);
    }
  }
}

async function readChanges(body: ReadableStream<Uint8Array>, listener: Listener): Promise<void> {
  const [reader, splitter] = [body.getReader(), new LineSplitter(MAX_EVENT_BYTES)];
  let name = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    for (const line of splitter.push(chunk.value)) {
      if (line === "" || line.startsWith("event:")) name = line.slice("event:".length).trim();
      else if (name === "ready") listener.connected();
      else if (name === "change" && line.startsWith("data:")) listener.changed(JSON.parse(line.slice("data:".length)));
    }
  }
}

/** However often it is asked, `load` runs once at a time, and once more after the last request. */
export function coalesced(load: () => Promise<void>): () => void {
  let [isLoading, isStale] = [false, false];
  return async () => {
    isStale = true;
    if (isLoading) return;
    isLoading = true;
    try {
      while (isStale) {
        isStale = false;
        const start = performance.now();
        await load();
        // A long thread that streams must leave time to the server and to the reader.
        await pause(Math.min(1000, Math.max(60, performance.now() - start)));
      }
    } finally {
      isLoading = false;
    }
  };
}
