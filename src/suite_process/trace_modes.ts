/** What the options `trace` and `video` ask for. */
import { isTraceMode, type TraceMode, type TraceModes } from "../protocol/tracing.ts";
import type { Pool } from "../sandbox/child/playwright/fixtures.ts";

interface Option {
  mode: TraceMode;
  snapshots?: unknown;
  screenshots?: unknown;
}

export function traceModesIn(pool: Pool, warn: (reason: string) => void): TraceModes {
  const optionOf = (name: string): Option => {
    const given = pool.get(name)?.source ?? "off";
    const option: { mode?: unknown } = typeof given === "object" ? given : { mode: given };
    const { mode = "off" } = option;
    if (isTraceMode(mode)) return { ...option, mode };
    warn(`"${name}" is taken as "off": it must be a value such as "on" or "retain-on-failure"`);
    return { mode: "off" };
  };
  const [trace, video] = [optionOf("trace"), optionOf("video")];
  return {
    states: trace.snapshots === false ? "off" : trace.mode,
    film: trace.screenshots === false ? [video.mode] : [video.mode, trace.mode],
  };
}
