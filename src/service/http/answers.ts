/** Refusals and bounded bodies. The app turns a thrown `HttpError` into its answer. */
import type { Context, Hono } from "hono";
import * as z from "zod";
import { messageOf, TabspecError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";

type ErrorStatus = 400 | 401 | 403 | 404 | 405 | 409 | 413 | 429 | 500 | 503;

export class HttpError extends TabspecError {
  override name = "HttpError";

  constructor(readonly status: ErrorStatus, message: string, next?: string, readonly headers: HeadersInit = {}) {
    super(message, { next });
  }

  /** `{ error, next }` */
  toResponse(): Response {
    return Response.json({ error: this.message, next: this.next }, { status: this.status, headers: this.headers });
  }
}

export type Handler = (context: Context) => Response | Promise<Response>;

/** Serves `path` with these methods, and answers any other with 405. */
export function route(
  app: Hono,
  path: string,
  handlers: Partial<Record<"GET" | "POST" | "DELETE" | "OPTIONS", Handler>>,
): void {
  for (const [method, handler] of Object.entries(handlers)) app.on(method, path, handler);
  const allow = Object.keys(handlers).join(", ");
  app.all(path, ({ req }) => {
    throw new HttpError(405, `Cannot ${req.method} ${quote(req.path)}`, `Use ${allow}`, { allow });
  });
}

/** A client that is still sending would see a broken connection and not our answer, so this much more is read. */
export const DRAINED_BYTES = 32 * 1024 * 1024;

async function readText(request: Request, maxBytes: number): Promise<string> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  try {
    for await (const chunk of request.body ?? []) {
      if ((size += chunk.length) <= maxBytes) chunks.push(chunk);
      else if (size > maxBytes + DRAINED_BYTES) break;
    }
  } catch {
    throw new HttpError(400, "Cannot read the body: the connection broke off", "Send it again");
  }
  if (size <= maxBytes) return await new Blob(chunks).text();
  throw new HttpError(
    413,
    `Cannot read the body: it is over the limit of ${maxBytes} bytes`,
    "Move data into a file in the workspace, and read() it",
  );
}

/** @param what Names the text in messages. @param shape The next step, should it be wrong. @throws {HttpError} 400 */
export function parseJson<T>(text: string, schema: z.ZodType<T>, what: string, shape: string): T {
  let checked: z.ZodSafeParseResult<T>;
  try {
    checked = schema.safeParse(JSON.parse(text));
  } catch (error) {
    // The parser's own message quotes the text, which may hold a secret.
    const cause = error instanceof SyntaxError ? "it is not JSON" : `it is nested too deeply (${messageOf(error)})`;
    throw new HttpError(400, `Cannot read ${what}: ${cause}`, `Send ${shape}`);
  }
  if (checked.success) return checked.data;
  const { path, message } = checked.error.issues[0]!;
  const place = path.length ? ` at ${quote(path.join("."))}` : "";
  throw new HttpError(400, `Cannot use ${what}${place}: ${message}`, `Send ${shape}`);
}

/** @param shape Such as `{ params }`, for messages. @throws {HttpError} 400 or 413 */
export async function readJson<T>(
  request: Request,
  schema: z.ZodType<T>,
  { maxBytes, shape }: { maxBytes: number; shape: string },
): Promise<T> {
  return parseJson(await readText(request, maxBytes), schema, "the body", shape);
}

export const paramsSchema = z.record(z.string(), z.json());

/** For bytes that a page or a script produced, which a browser must never run. */
export function inertResponse(bytes: Uint8Array<ArrayBuffer>): Response {
  const isPng = [0x89, 0x50, 0x4e, 0x47].every((byte, i) => bytes[i] === byte);
  return new Response(bytes, {
    headers: {
      "content-type": isPng ? "image/png" : "application/octet-stream",
      "content-disposition": "attachment",
      "content-security-policy": "default-src 'none'; sandbox",
      "x-content-type-options": "nosniff",
    },
  });
}
