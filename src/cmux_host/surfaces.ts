/** Opens and closes surfaces, with what that does to the profiles. */
import type { App } from "./app.ts";
import { BrowserTab } from "./browser_tab.ts";
import type { OpenView } from "./engine.ts";
import type { NamedProfile } from "./profiles.ts";
import { RpcError } from "./rpc_error.ts";
import type { Surface, Workspace } from "./workspace.ts";

export interface Opening {
  url?: string;
  /** By default the workspace's preferred one, else the last used. */
  profile?: NamedProfile;
  /** Gives the first web view, such as a popup's. */
  open?: OpenView;
  /** Called before its web view has sent any event. */
  onPlaced?(surface: Surface): void;
}

/** @param place Adds it to the layout. It is called after a wait, so it must look at the layout anew. */
export async function openBrowser(
  app: App,
  workspace: Workspace,
  { url, profile: chosen, open, onPlaced }: Opening,
  place: (browser: Surface["browser"]) => Surface,
): Promise<Surface> {
  const { profiles } = app;
  const profile = [chosen, workspace.preferredProfile].find((one) => one && profiles.all.has(one)) ?? profiles.lastUsed;
  profiles.lastUsed = workspace.preferredProfile = profile;
  profile.users++;
  let tab: BrowserTab | undefined;
  let surface: Surface | undefined;
  try {
    tab = new BrowserTab(app, await profile.store(), open);
    surface = place({ tab, profile });
    onPlaced?.(surface);
    await (url ? tab.open(url) : tab.view);
    return surface;
  } catch (error) {
    // One that was closed meanwhile has been released.
    if (surface && !app.layout.surface(surface.id)) throw error;
    if (surface) app.layout.remove(surface);
    profile.users--;
    await tab?.[Symbol.asyncDispose]();
    throw error;
  }
}

/** A tab behind the selected one of the workspace's focused pane. */
export function openHiddenTab(app: App, workspace: Workspace, opening: Opening = {}): Promise<Surface> {
  const profile = opening.profile ?? workspace.focused.browser?.profile;
  const place = (browser: Surface["browser"]) => app.layout.add(workspace.focusedPane, browser, true);
  return openBrowser(app, workspace, { ...opening, profile }, place);
}

async function release({ browser }: Surface): Promise<void> {
  if (!browser) return;
  try {
    await browser.tab[Symbol.asyncDispose]();
  } finally {
    browser.profile.users--;
  }
}

/** Does nothing if it has closed already. */
export async function closeSurface({ layout }: App, surface: Surface): Promise<void> {
  if (!layout.surface(surface.id)) return;
  if (surface.pane.workspace.surfaces.length === 1) {
    throw new RpcError("invalid_state", "Cannot close the last surface");
  }
  layout.remove(surface);
  await release(surface);
}

export async function closeWorkspace({ layout }: App, workspace: Workspace): Promise<void> {
  layout.removeWorkspace(workspace);
  await Promise.all(workspace.surfaces.map(release));
}
