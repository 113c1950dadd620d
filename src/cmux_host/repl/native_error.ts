import { messageOf } from "../../base/errors.ts";
import { LATE, within } from "../timing.ts";

/** A failure of a native call. A cell gets it as an `Error` with this `code`. */
export class NativeError extends Error {
  constructor(readonly code: string, message: string, override readonly name = "Error") {
    super(message);
  }

  static from(error: unknown): NativeError {
    return error instanceof NativeError ? error : new NativeError("invalid", messageOf(error));
  }
}

export function notImitated(what: string): never {
  throw new NativeError("unsupported", `${what} is not imitated by tabspec's cmux host`);
}

/** A limit of 0 is none. */
export async function inTime<T>(ms: number, doing: string, work: Promise<T>): Promise<T> {
  const result = await (ms > 0 ? within(ms, work) : work);
  if (result === LATE) throw new NativeError("timeout", `Timeout ${ms}ms exceeded while ${doing}`);
  return result;
}
