import type { Call, Result } from "../app.ts";

export function snapshotAfter(_call: Call): Promise<Result> {
  return Promise.resolve({});
}
