/** The surroundings that WebKit runs in: none of the user's desktop, and no file outside one folder. */
import { join } from "node:path";
import { Program } from "./program.ts";

const INHERITED = /^(PATH|TZ|LANG|LANGUAGE|LC_\w+|LD_LIBRARY_PATH|GI_TYPELIB_PATH|XDG_DATA_DIRS|\w+_proxy)$/i;
const FOLDERS = ["HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"];

export function environmentIn(folder: string): Record<string, string> {
  return {
    LANG: "C.UTF-8",
    ...Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(FOLDERS.map((name) => [name, folder])),
    GDK_BACKEND: "x11",
    GDK_SCALE: "1",
    // Each of these saves a wait for a service, or the loading of a driver, in every web process.
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    DBUS_SYSTEM_BUS_ADDRESS: "disabled:",
    GDK_GL: "disable",
    GIO_USE_NETWORK_MONITOR: "base",
    GIO_USE_VFS: "local",
    GSETTINGS_BACKEND: "memory",
    NO_AT_BRIDGE: "1",
    WEBKIT_A11Y_BUS_ADDRESS: "",
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
    WEBKIT_DISABLE_DMABUF_RENDERER: "1",
    WEBKIT_SKIA_ENABLE_CPU_RENDERING: "1",
  };
}

/** The variables that lead to the user's own X display, if there is one. */
export function existingDisplay(): Record<string, string> | undefined {
  const { DISPLAY, XAUTHORITY, HOME = "/" } = Deno.env.toObject();
  return DISPLAY ? { DISPLAY, XAUTHORITY: XAUTHORITY ?? join(HOME, ".Xauthority") } : undefined;
}

/** WebKit's sandbox is bubblewrap, which many containers forbid. WebKit would abort there. */
export async function canSandbox(env: Record<string, string>): Promise<boolean> {
  if (Deno.uid() === 0) return false;
  try {
    await using probe = new Program("bwrap", ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"], env);
    await probe.child.stdout.cancel();
    return (await probe.child.status).success;
  } catch {
    return false;
  }
}
