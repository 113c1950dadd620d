/** What the config grants a script, in Deno's terms. */
import { type Permissions, permissionsSchema } from "../config/permissions.ts";

export type { Permissions };

/** Deno itself needs these. A script cannot read them unless they are granted. */
const NEEDED_VARIABLES = ["HOME", "DENO_DIR", "XDG_CACHE_HOME", "PATH", "TZ", "LANG"];

export function toDenoFlags(permissions: Permissions, toAbsolute: (path: string) => string): string[] {
  return (["read", "write", "env", "net", "run", "sys"] as const).flatMap((kind) => {
    const granted = permissions[kind] ?? [];
    const isPath = kind === "read" || kind === "write";
    if (!isPath && granted.includes("*")) return [`--allow-${kind}`];
    const items = granted.map((item) => (isPath ? toAbsolute(item) : item).replaceAll(",", ",,"));
    return items.length ? [`--allow-${kind}=${items.join(",")}`] : [];
  });
}

export function visibleEnvironment({ env = [] }: Permissions): Record<string, string> {
  const patterns = [...NEEDED_VARIABLES, ...env];
  const isVisible = (name: string) =>
    patterns.some((pattern) => pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern);
  return Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => isVisible(name)));
}

/** Rewords Deno's refusal, which speaks of flags that users cannot pass. */
export function explainRefusal(
  message: string,
  toRelative: (path: string) => string,
): { message: string; next: string } | undefined {
  const refusal = /Requires (\w+) access(?: to (?:"(.*?)"|<?[\w ]+>?))?, run again with/.exec(message);
  if (!refusal) return undefined;
  const [, kind, subject] = refusal;
  const isPath = kind === "read" || kind === "write";
  const what = `The script has no ${kind} permission${subject ? ` for "${subject}"` : ""}`;
  if (!kind || !(kind in permissionsSchema.shape)) return { message: what, next: "That permission cannot be granted" };
  const grant = JSON.stringify(subject ? isPath ? toRelative(subject) : subject : isPath ? "." : "*");
  const alternative = {
    read: ". Workspace files need none through read(path)",
    env: ". Or pass the value with --param or --secret",
  }[kind];
  return {
    message: what,
    next: `To allow it, add "permissions": { "${kind}": [${grant}] } to tabspec.json${alternative ?? ""}`,
  };
}
