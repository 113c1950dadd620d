/** Shows an address in the user's own browser. */
import { spawn } from "node:child_process";
import { quote } from "../base/text.ts";

function desktopOpener(): string | undefined {
  if (Deno.build.os === "darwin") return "open";
  // Without a display, xdg-open starts a browser that needs the terminal.
  if (Deno.env.get("DISPLAY") || Deno.env.get("WAYLAND_DISPLAY")) return "xdg-open";
  return Deno.env.get("WSL_DISTRO_NAME") ? "wslview" : undefined;
}

/** Does not wait, because an opener may last as long as the browser does. @param onFailure Hears why none opened. */
export function openInBrowser(url: string, onFailure: (cause: string) => void): void {
  const program = Deno.env.get("BROWSER") || desktopOpener();
  if (program === "none") return;
  if (!program) return onFailure("there is no display");
  // Detached, so that Ctrl+C here leaves the browser open.
  const opener = spawn(program, [url], { detached: true, stdio: "ignore" });
  opener.once("error", () => onFailure(`${quote(program)} cannot be started`));
  opener.once("exit", (code, signal) => code === 0 || onFailure(`${quote(program)} ended with ${code ?? signal}`));
  opener.once("spawn", () => opener.unref());
}
