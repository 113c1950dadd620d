import { UsageError } from "../base/errors.ts";

export function serveCommand(_args: string[]): Promise<number> {
  return Promise.reject(new UsageError("Cannot run tabspec serve: it is not built yet"));
}
