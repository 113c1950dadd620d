import { join } from "node:path";

/** What finding and installing a browser depend on. Tests describe other machines with it. */
export interface Machine {
  os: typeof Deno.build.os;
  arch: typeof Deno.build.arch;
  isRoot: boolean;
  /** Where /usr, /opt and /Applications are. */
  systemFolder: string;
  env(name: string): string | undefined;
}

export function thisMachine(): Machine {
  const { os, arch } = Deno.build;
  return { os, arch, isRoot: Deno.uid() === 0, systemFolder: "/", env: (name) => Deno.env.get(name) || undefined };
}

/** The user's folder for caches, if the user has a home. */
export function cacheFolder({ os, env }: Machine): string | undefined {
  const home = env("HOME");
  return env("XDG_CACHE_HOME") ?? (home && join(home, os === "darwin" ? "Library/Caches" : ".cache"));
}

/** Where `tabspec install` keeps what it downloads. */
export function downloadFolder(machine: Machine): string | undefined {
  const cache = cacheFolder(machine);
  return cache && join(cache, "tabspec", "browsers");
}
