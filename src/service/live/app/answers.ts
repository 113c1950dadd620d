/** Reading the service's answers in a browser. */

export class Refusal extends Error {
  override name = "Refusal";

  constructor(readonly status: number, message: string) {
    super(message);
  }
}

/** @throws {Refusal} With the service's own words, unless the answer is a success. */
export async function send(url: string | URL, init: RequestInit): Promise<Response> {
  const response = await fetch(url, init).catch((cause) => {
    init.signal?.throwIfAborted();
    throw new Error("Cannot reach tabspec serve. Is it still running?", { cause });
  });
  if (response.ok) return response;
  const { error, next }: { error?: string; next?: string } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, [error ?? `The answer was ${response.status}`, next].filter(Boolean).join(". "));
}

/** Rejects with the signal's reason as soon as it aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const end = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", end);
      if (signal?.aborted) reject(signal.reason);
      else resolve();
    };
    const timer = setTimeout(end, ms);
    signal?.addEventListener("abort", end);
  });
}
