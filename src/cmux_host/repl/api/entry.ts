/** The REPL's Playwright-like globals. This runs in the cells' own context, and knows only the native calls. */
import type { Bridge, ToApi } from "../wire.ts";
import { Page } from "./page.ts";
import { refusing, Session, sleep } from "./session.ts";

interface Listed {
  targetId: string;
}

export default function install(bridge: Bridge): (message: ToApi) => void {
  const session: Session<Page> = new Session(bridge, (id) => new Page(session, id));
  let current: Page | undefined;

  async function get(id: string): Promise<Page> {
    const isKnown = session.pages.has(id.toUpperCase());
    const page = session.pageFor(id.toUpperCase());
    await page._refresh().catch((error) => {
      if (!isKnown) session.pages.delete(page.id);
      throw error;
    });
    return page;
  }

  const tabs = {
    get,
    use: async (tab: string | Page) => current = await get(typeof tab === "string" ? tab : tab.id),
    async list(options: { all?: boolean } = {}) {
      const listed = await session.call<Listed[]>("tabs.list", options);
      return listed.map(({ targetId, ...rest }) => ({ id: targetId, ...rest }));
    },
    async open(url?: string, options: { background?: boolean } = {}) {
      const page = await get((await session.call<Listed>("tabs.open", { url, ...options })).targetId);
      return options.background ? page : current = page;
    },
    ...refusing("tabs.", ["content", "history"]),
  };

  Object.assign(globalThis, {
    tabs,
    sleep,
    session: {
      configure: (options: Record<string, unknown>) => session.call("session.configure", options),
      ...refusing("session.", ["name", "storageState"]),
    },
    ...refusing("", ["snapshot", "screenshot", "display", "fetch"]),
  });
  Object.defineProperty(globalThis, "page", {
    get: () => current && !current.isClosed() ? current : current = session.lazyPage(),
    set: (page: Page) => current = page,
  });
  return (message) => session.receive(message);
}
