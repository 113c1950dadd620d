/** A failure that goes to the client as `{ code, message, data }`. */
export class RpcError extends Error {
  override name = "RpcError";

  constructor(readonly code: string, message: string, readonly data?: Record<string, unknown>) {
    super(message);
  }
}

/** What would take the real app down. Here it costs the caller its connection, with no reply. */
export class AppCrash extends Error {}

/** @param what As cmux words it: "selector", "text/value". */
export function missing(what: string): never {
  throw new RpcError("invalid_params", `Missing ${what}`);
}

export function notFound(message: string, data?: Record<string, unknown>): never {
  throw new RpcError("not_found", message, data);
}

export function notSupported(method: string, details: string): never {
  throw new RpcError("not_supported", `${method} is not supported on WKWebView`, { details });
}
