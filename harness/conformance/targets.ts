import { startRemoteBrowser } from "../ci/remote_browser.ts";
import { startCmuxHost } from "../support/cmux_host.ts";

/** A driver, and what it drives. Every case runs on every target. */
export interface Target {
  name: string;
  /** Flags for `tabspec run`. */
  args: string[];
  /** Groups whose specs must run one at a time. */
  serialGroups?: string[] | "all";
  /** Each group is run with these flags too, and must give the same verdicts and digests. */
  sameWith?: string[];
  /** Runs before each group, as to start a host. Its `args` are added; disposing of it is the tear-down. */
  setUp?(project: { tmp: string }): Promise<AsyncDisposable & { args?: string[] }>;
}

function onHost(name: string, engine: string, dialect: string, way = "auto"): Target {
  const args = ["--driver", "cmux", "--cmux-way", way];
  return { name, args, setUp: ({ tmp }) => startCmuxHost(tmp, { engine, dialect }) };
}

/** WebKitGTK has one selection for all its views, so a spec that selects text takes it from any other. */
const SELECTING_GROUPS = ["forms", "keyboard"];

export const TARGETS: Target[] = [
  { name: "headless", args: ["--driver", "headless"] },
  { name: "headless-both", args: ["--isolation", "reset"], sameWith: ["--isolation", "fresh"] },
  { name: "connected", args: [], setUp: ({ tmp }) => startRemoteBrowser(tmp) },
  onHost("chromium-host", "chromium", "latest"),
  onHost("chromium-host-0.64", "chromium", "0.64"),
  onHost("chromium-host-methods", "chromium", "latest", "methods"),
  { ...onHost("webkit-host", "webkit", "latest"), serialGroups: SELECTING_GROUPS },
  { ...onHost("webkit-host-methods", "webkit", "latest", "methods"), serialGroups: SELECTING_GROUPS },
];

/** The user's own cmux, found as `tabspec run` finds it. It is no part of `all`. */
export const CMUX_APP: Target = { name: "cmux-app", args: ["--driver", "cmux"], serialGroups: "all" };

/** Both drivers, both engines and both dialects. With the others, CI would take too long on two cores. */
const DEFAULT_TARGETS = "headless,chromium-host-0.64,webkit-host";

/** The targets that `TABSPEC_TARGETS` names, as `a,b` or `all`. */
export function selectTargets(names = Deno.env.get("TABSPEC_TARGETS") || DEFAULT_TARGETS): Target[] {
  if (names === "all") return TARGETS;
  return names.split(",").map((name) => {
    const target = [...TARGETS, CMUX_APP].find((target) => target.name === name.trim());
    if (!target) throw new Error(`Unknown target "${name}": choose from ${TARGETS.map((t) => t.name).join(", ")}`);
    return target;
  });
}
