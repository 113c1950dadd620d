/** One browser surface that we opened or borrowed: the only place that names it to cmux. */
import * as z from "zod";
import { EnvironmentError, UsageError } from "../../base/errors.ts";
import { attemptWithin, Progress } from "../../base/progress.ts";
import { quote } from "../../base/text.ts";
import { type CmuxClient, CmuxError, type RequestOptions } from "./socket/mod.ts";

const OPEN_PATIENCE_MS = 20_000;
const CLOSE_PATIENCE_MS = 5000;
const CONDITION_MS = 100;

/** cmux takes anything else for "the focused surface", which may be the user's terminal. */
const uuid = z.string().regex(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i);
const opened = z.object({ surface_id: uuid.nullable() });
export const anyResult = z.unknown();

export function hasCode(error: unknown, ...codes: string[]): error is CmuxError {
  return error instanceof CmuxError && codes.includes(error.code);
}

/** Beside the terminal that we run in, if we do, rather than wherever the user is now. */
function placement(): Record<string, string> {
  const [workspace, surface] = ["CMUX_WORKSPACE_ID", "CMUX_SURFACE_ID"].map((name) =>
    uuid.safeParse(Deno.env.get(name)).data
  );
  return surface ? { surface_id: surface } : workspace ? { workspace_id: workspace } : {};
}

export class Surface implements AsyncDisposable {
  #closing: Promise<unknown> | undefined;

  private constructor(readonly client: CmuxClient, readonly id: string, readonly isBorrowed = false) {}

  /** One of the user's, which disposal leaves open. @throws {UsageError} */
  static async borrow(progress: Progress, client: CmuxClient, id: string): Promise<Surface> {
    const refuse = (reason: string) =>
      new UsageError(`Cannot attach to the surface ${quote(id)}: ${reason}`, {
        next: "Give the UUID of an open browser surface, as cmux's surface.list has it",
      });
    if (!uuid.safeParse(id).success) throw refuse("it is not a UUID, and cmux would take it for the focused surface");
    const surface = new Surface(client, id.toUpperCase(), true);
    await surface.request(progress, "browser.url.get", {}, anyResult, true).catch((error) => {
      throw hasCode(error, "not_found", "invalid_params") ? refuse("cmux has no browser surface with that id") : error;
    });
    return surface;
  }

  /** Cannot be aborted: a surface whose id we never heard could not be closed. */
  static async open(client: CmuxClient, params: { url?: string; profile?: string }): Promise<Surface> {
    using progress = new Progress(undefined, OPEN_PATIENCE_MS);
    const request = (place: Record<string, string>) =>
      client.request(progress, "browser.open_split", { ...params, ...place, focus: false }, opened);
    const place = placement();
    const { surface_id: id } = await request(place).catch((error) => {
      // Our terminal has been closed, or belongs to another cmux.
      if (hasCode(error, "not_found") && Object.keys(place).length) return request({});
      throw error;
    });
    if (id) return new Surface(client, id);
    throw new EnvironmentError("Cannot open a tab: cmux's browser is switched off", {
      next: "Turn the browser on in cmux's Settings",
    });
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
    if (this.isBorrowed) return;
    await (this.#closing ??= attemptWithin(
      CLOSE_PATIENCE_MS,
      (progress) => this.request(progress, "surface.close", {}, anyResult, true),
    ));
  }
}
