import { UsageError } from "../base/errors.ts";

export function mcpCommand(_args: string[]): Promise<number> {
  return Promise.reject(new UsageError("Cannot run tabspec mcp: it is not built yet"));
}
