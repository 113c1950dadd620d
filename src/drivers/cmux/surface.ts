/** One browser surface that we opened or borrowed: the only place that names it to cmux. */
import * as z from "zod";
import { UsageError } from "../../base/errors.ts";
import type { Progress } from "../../base/progress.ts";
import { quote } from "../../base/text.ts";
import { type CmuxClient, CmuxError, type RequestOptions } from "./socket/mod.ts";

const CONDITION_MS = 100;

/** cmux takes anything else for "the focused surface", which may be the user's terminal. */
export const uuid = z.string().regex(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i);
export const anyResult = z.unknown();

export function hasCode(error: unknown, ...codes: string[]): error is CmuxError {
  return error instanceof CmuxError && codes.includes(error.code);
}

export class Surface implements AsyncDisposable {
  /** @param close Given for a surface of our own. */
  constructor(readonly client: CmuxClient, readonly id: string, readonly close?: () => Promise<unknown>) {}

  get isBorrowed(): boolean {
    return !this.close;
  }

  /** The same surface, with its requests sent by another client. */
  through(client: CmuxClient): Surface {
    return new Surface(client, this.id, this.close);
  }

  /** One of the user's, which disposal leaves open. @throws {UsageError} */
  static async borrow(progress: Progress, client: CmuxClient, id: string): Promise<Surface> {
    const refuse = (reason: string) =>
      new UsageError(`Cannot attach to the surface ${quote(id)}: ${reason}`, {
        next: "Give the UUID of an open browser surface, as cmux's surface.list has it",
      });
    if (!uuid.safeParse(id).success) throw refuse("it is not a UUID, and cmux would take it for the focused surface");
    const surface = new Surface(client, id.toUpperCase());
    await surface.request(progress, "browser.url.get", {}, anyResult, true).catch((error) => {
      throw hasCode(error, "not_found", "invalid_params") ? refuse("cmux has no browser surface with that id") : error;
    });
    return surface;
  }

  request<T>(
    progress: Progress,
    method: string,
    params: object,
    result: z.ZodType<T>,
    repeatable = false,
    options?: RequestOptions,
  ): Promise<T> {
    return this.client.request(progress, method, { ...params, surface_id: this.id }, result, {
      repeatable,
      ...options,
    });
  }

  /** Tests an expression in the page's own world. `wait` inlines it, so no CSP stands in the way. One that throws is false. */
  holds(progress: Progress, condition: string): Promise<boolean> {
    const params = { function: condition, timeout_ms: CONDITION_MS };
    return progress.poll(() =>
      this.request(progress, "browser.wait", params, anyResult, true).then(() => true, (error) => {
        if (hasCode(error, "timeout")) return false;
        // The document went away under it.
        if (!hasCode(error, "js_error")) throw error;
      })
    );
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.close?.();
  }
}
