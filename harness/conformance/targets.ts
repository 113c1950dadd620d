/** A driver, and what it drives. Every case runs on every target. */
export interface Target {
  name: string;
  /** Flags for `tabspec run`. */
  args: string[];
  /** Runs before each group, as to start a host. Its `args` are added; disposing of it is the tear-down. */
  setUp?(project: { tmp: string }): Promise<AsyncDisposable & { args?: string[] }>;
}

export const TARGETS: Target[] = [
  { name: "headless", args: ["--driver", "headless"] },
];

/** The targets that `TABSPEC_TARGETS=a,b` names, else all. */
export function selectTargets(names = Deno.env.get("TABSPEC_TARGETS")): Target[] {
  if (!names) return TARGETS;
  return names.split(",").map((name) => {
    const target = TARGETS.find((target) => target.name === name.trim());
    if (!target) throw new Error(`Unknown target "${name}": choose from ${TARGETS.map((t) => t.name).join(", ")}`);
    return target;
  });
}
