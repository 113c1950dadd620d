import type { BrowserKind } from "./browser_places.ts";
import { which } from "./executable.ts";
import type { Machine } from "./machine.ts";

export const DEBIAN_PACKAGES: Record<BrowserKind, string> = { shell: "chromium-headless-shell", full: "chromium" };

/** Without any font, Chromium gives text no size. */
const FONTS = "fonts-liberation";

/**
 * Installs Debian's build.
 *
 * @throws If this machine or user cannot, with the reason.
 */
export async function aptInstall(kind: BrowserKind, machine: Machine, say: (line: string) => void): Promise<void> {
  const apt = which("apt-get", machine);
  if (!apt) throw new Error("there is no apt-get");
  if (!machine.isRoot) throw new Error("it needs root");

  const run = (...args: string[]) =>
    new Deno.Command(apt, {
      // A machine that has just started is often still running apt itself.
      args: ["-q", "-o", "DPkg::Lock::Timeout=120", ...args],
      env: { DEBIAN_FRONTEND: "noninteractive" },
    }).output();

  say(`Installing ${DEBIAN_PACKAGES[kind]} with apt-get`);
  // One broken source fails the update, yet the package may still be there to install.
  await run("update");
  const { success, code, stderr } = await run("install", "-y", "--no-install-recommends", DEBIAN_PACKAGES[kind], FONTS);
  if (!success) throw new Error(new TextDecoder().decode(stderr).trim().split("\n").at(-1) || `exit code ${code}`);
}
